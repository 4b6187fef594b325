import {someOf} from '../../core/git/changes.js';
import {uncommittedDiff} from '../../core/git/uncommitted.js';
import {Failure} from '../../library/protocol/failure.js';
import {showDiff} from '../actions/diffs.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';

export const unfitNotes = (unfit: readonly string[]): string[] =>
	unfit.length > 0 ? [`Left out, as too large or no plain file: ${someOf(unfit)}`] : [];

export async function showChanges(app: App, conversation: Conversation, _argument: string): Promise<void> {
	const {acts, project, notices} = app;
	const {patch, unfit} = await uncommittedDiff(project?.sessionOf(conversation.address)?.folder ?? '');
	const notes = unfitNotes(unfit);
	if (patch.length === 0) return notices.say(['Nothing has changed since the last commit.', ...notes].join(' '));
	if (app.acts !== acts) throw new Failure('invalid', 'The diff was not opened, since you had moved on.');
	showDiff(app, conversation, patch, {title: 'Changes since the last commit', notes});
}
