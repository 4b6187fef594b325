import {define} from '../command.js';
import {connectionFlags, optionsFromFlags} from '../connection-flags.js';
import {badUsage} from '../help.js';
import {signingKeyFrom, trustedKeysFrom, trustFlags} from '../trust-flags.js';
import {durationOf} from '../values.js';

export const mcp = define({
	name: 'mcp',
	maxInput: 0,
	summary: 'give an assistant the bus, as MCP tools',
	about: `An MCP server on stdin and stdout. Its tools let an assistant find agents,
prompt them, and ask people for a signed approval.`,
	notes: `An agent's question goes to you, and not to the model. Give this server a key of
its own, since whatever the model sends is signed with it.`,
	flags: {
		root: {value: '<folder>', isRepeatable: true, help: 'let files in this folder be attached (repeatable)'},
		modelMayAnswer: {help: "let the model answer agents' questions, which are often requests for permission"},
		maxWait: {value: '<duration>', help: 'a tool returns "running" after this (default 45s)'},
		timeLimit: {value: '<duration>', help: 'cancel a prompt that runs this long (default 1h)'},
		...trustFlags,
		...connectionFlags,
	},
	examples: [
		'claude mcp add bus -- agent-console mcp --nkey ~/assistant.nk',
		'codex mcp add bus -- agent-console mcp --nkey ~/assistant.nk',
	],
	exitCodes: {0: 'the client closed stdin', 2: badUsage, 4: 'the client stopped reading its results'},
	async run({flags}) {
		const options = {
			connect: optionsFromFlags(flags),
			trusted: trustedKeysFrom(flags),
			askingKey: signingKeyFrom({}, process.env)?.user,
			roots: flags.root ?? [],
			modelMayAnswer: flags.modelMayAnswer === true,
			// Clients give up on a tool after about 60 s.
			maxWaitMs: durationOf(flags.maxWait, '--max-wait') ?? 45_000,
			timeLimitMs: durationOf(flags.timeLimit, '--time-limit') ?? 3_600_000,
		};
		return (await import('../../commands/mcp.js')).runMcp(options);
	},
});
