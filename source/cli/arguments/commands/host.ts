import {define} from '../command.js';
import {badUsage} from '../help.js';
import {consoleFlags, openConsole} from './console.js';

export const host = define({
	name: 'host',
	usage: '[target]',
	maxInput: 1,
	summary: 'open the console, and take requests as a person',
	about: `Open the console with host mode on. You appear as human/<owner>/<name>, and
prompts sent there wait in your inbox.`,
	notes: `Variables, for flags that are left out
  SYNADIA_HUMAN_OWNER, else SYNADIA_OWNER, else NATS_AGENT_OWNER
  SYNADIA_HUMAN_NAME, else SYNADIA_NAME, else NATS_AGENT_NAME
  NATS_MIN_SENDER_TRUST, AGENT_CONSOLE_SIGNING_KEY, AGENT_CONSOLE_TRUSTED_KEYS`,
	flags: consoleFlags,
	examples: ['agent-console host', 'agent-console host --name oncall --nkey alice.nk --min-sender-trust signed'],
	exitCodes: {0: 'you quit', 2: `${badUsage}, or no terminal`},
	run: given => openConsole(given, true),
});
