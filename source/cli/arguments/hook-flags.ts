import type {connectionFlags} from './connection-flags.js';
import {under, type Values} from './flags.js';
import {askingFlags, policyFlags} from './trust-flags.js';

export const hookFlags = {
	gate: {value: '<tools>', help: "these tools need approval, as in 'Bash|mcp__prod__.*'"},
	prompts: {help: 'ask what the agent would ask at its own terminal'},
	only: {
		value: '<pattern>',
		isRepeatable: true,
		help: 'only commands or paths in which this regular expression is found (repeatable)',
	},
	...policyFlags,
	within: {
		value: '<duration>',
		help: "give up after, say, 90s or 2h (--install writes 1h; otherwise 9m, to end before the agent's own timeout)",
	},
	receipts: {value: '<folder>', help: 'save each signed decision there'},
	...askingFlags,
	...under('Settings', {
		install: {help: "add the hook to this project's settings"},
		uninstall: {help: 'remove our hooks, or only the one that --gate or --prompts names'},
		global: {help: "change the user's settings, for every project"},
		entryVersion: {value: '<n>', help: 'marks what --install wrote, which ignores NATS_* variables'},
	}),
} as const;

export type HookValues = Values<typeof hookFlags & typeof connectionFlags>;
