import {parseFiles} from '../../core/files/glob.js';
import {count} from '../../core/text/words.js';
import type {Conversation} from '../state/conversation.js';
import {type Action, type Context, needsThread, on, writing} from './action.js';

async function editExternally({app, shell}: Context): Promise<void> {
	const before = app.focus.draft?.text ?? '';
	// A question that opened meanwhile would take the prompt as its answer.
	app.answering.stop();
	const edited = await shell.editExternally(before);
	const {draft, thread} = app.focus;
	// A prompt that failed meanwhile has been put back in front of the old text.
	const returned = draft?.text.slice(0, draft.text.length - before.length).trimEnd();
	draft?.set([returned, edited].filter(Boolean).join('\n'));
	thread?.draft.save();
}

function attach({app: {focus, notices}}: Context, argument: string): void {
	const {thread} = focus;
	thread?.draft.attach(parseFiles(argument), thread.fileLimit?.() ?? 0);
	focus.pane = 'composer';
	// The draft has one row for its files, which a pattern soon overfills.
	const names = thread?.draft.files.map(({name}) => name) ?? [];
	if (names.length > 1) notices.say(`${count(names.length, 'file')} will go with the draft: ${names.join(', ')}`);
}

const canTakeBack = (conversation?: Conversation): boolean =>
	conversation?.queue.some(({isSteer}) => !isSteer) ?? false;

const canRecall = ({app}: Context): boolean => app.focus.conversation?.recall.isPossible ?? false;

export const composingActions: Action[] = [
	{
		description: 'add a line',
		bindings: [on(writing, 'ctrl+j', 'shift+enter', 'alt+enter')],
		hint: 'newline',
		isHinted: ({app}) => !app.focus.requestThread?.asksForDecision,
		run: ({app}) => app.focus.draft?.insert('\n'),
	},
	{
		description: 'edit the draft in $VISUAL or $EDITOR',
		bindings: [on(writing, 'ctrl+g')],
		command: 'edit',
		unavailable: needsThread,
		run: editExternally,
	},
	{
		description: 'take back the last queued prompt',
		bindings: [on('composer', 'up')],
		command: 'unqueue',
		hint: 'take back',
		applies: ({app: {focus}}) => Boolean(canTakeBack(focus.conversation) && focus.draft?.isEmpty),
		unavailable: ({app}) => !canTakeBack(app.focus.conversation) && 'Nothing is queued here.',
		run: ({app}) => app.focus.conversation?.takeBack(),
	},
	{
		description: 'an earlier prompt, on an empty draft',
		bindings: [on('composer', 'up')],
		applies: canRecall,
		run: ({app: {focus}}) => void (focus.draft?.handleKey('up') || focus.conversation?.recall.step(1)),
	},
	{
		description: 'a later prompt',
		bindings: [on('composer', 'down')],
		applies: canRecall,
		run: ({app: {focus}}) => void (focus.draft?.handleKey('down') || focus.conversation?.recall.step(-1)),
	},
	{
		description: 'attach files to the draft',
		command: 'attach',
		argument: '<path>',
		unavailable: ({app: {focus}}) =>
			(focus.card && 'An answer carries no files.') ||
			(!focus.thread?.fileLimit && 'Files go with a prompt to one agent, or with a reply. Open one of those first.'),
		run: attach,
	},
	{
		description: 'take the files off the draft',
		command: 'detach',
		unavailable: ({app}) => !app.focus.thread?.draft.files.length && 'Nothing is attached.',
		run({app: {focus}}) {
			if (focus.thread) focus.thread.draft.files = [];
		},
	},
];
