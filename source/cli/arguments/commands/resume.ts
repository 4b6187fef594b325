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
Without an ID, list the latest calls. It needs: agent-console keep on`,
	flags: replyFlags,
	examples: ['id=$(agent-console prompt builder "Run the long job" --detach)', 'agent-console resume "$id"'],
	exitCodes: callExitCodes,
	async run({input: [id], flags}) {
		// An unset variable must not turn a gate into a listing that exits 0.
		if (id === undefined && flags.expect !== undefined) throw new Failure('invalid', '--expect needs a call ID.');
		const options = {...replyOptions(flags), id: notBlank(id, 'The call ID')?.trim()};
		return (await import('../../commands/resume.js')).runResume(options);
	},
});
