import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {callExitCodes} from '../help.js';
import {replyFlags, replyOptions} from '../reply-flags.js';
import {notBlank} from '../values.js';

export const resume = define({
	name: 'resume',
	usage: '[call ID]',
	maxInput: 1,
	summary: 'print a kept reply, or list them',
	about: `Print a kept reply from its start, and then follow it, as prompt would have.
The start of an ID is enough. Without one, list the open calls and the latest
100. It needs: agent-console keep on`,
	flags: {all: {help: 'without an ID: list every kept call'}, ...replyFlags},
	examples: ['id=$(agent-console prompt builder "Run the long job" --detach)', 'agent-console resume "$id"'],
	exitCodes: callExitCodes,
	async run({input: [id], flags}) {
		// An unset variable must not turn a gate into a listing that exits 0.
		if (id === undefined && flags.expect !== undefined) throw new Failure('invalid', '--expect needs a call ID.');
		if (id !== undefined && flags.all) throw new Failure('invalid', '--all is for the list, so give it no call ID.');
		const options = {...replyOptions(flags), id: notBlank(id, 'The call ID')?.trim(), listsAll: flags.all === true};
		return (await import('../../commands/resume.js')).runResume(options);
	},
});
