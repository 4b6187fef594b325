// An agent may take up new settings in the middle of a session, so they are checked before each prompt too.
import {messageOf, RequestRejectedError} from '../../../library/protocol/failure.js';
import type {Log} from '../../programs/log.js';
import type {Prompt} from '../../programs/service.js';
import type {Launcher} from '../launcher.js';
import type {Asker} from '../permission.js';
import {describeSettings, recordTrust, trustQuestion, UntrustedFolder} from './folder-trust.js';

/** The host's own user is asked for trust. Anyone else is refused, and only the log names the files. */
export async function checkSettings(launcher: Launcher, prompt: Prompt, asker: Asker, log: Log): Promise<void> {
	try {
		launcher.check();
	} catch (error) {
		if (launcher.settings.separatesSenders) {
			for (const line of messageOf(error).split('\n').filter(Boolean)) log(line);
			throw new RequestRejectedError(403, "the agent's settings have changed, and its operator must look at its log");
		}

		if (!(error instanceof UntrustedFolder)) throw new RequestRejectedError(500, messageOf(error));
		const question = {
			text: `${describeSettings(error.place, error.files)}\n${trustQuestion(error.place)}`,
			yes: 'Yes, trust them',
		};
		const answer = await asker({question, prompt, signal: prompt.signal, tell() {}, explain() {}}).catch(
			() => undefined,
		);
		prompt.signal.throwIfAborted();
		if (answer !== 'once') throw new RequestRejectedError(403, 'the folder is not trusted', {unstarted: true});
		recordTrust(error.place);
	}
}
