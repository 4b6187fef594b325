import {fileURLToPath} from 'node:url';
import {defineConfig} from 'vitest/config';
import {install, installAll} from './scripts/tools.js';

/** scripts/coding-agents.js runs these, cut off from the network. Each agent takes seconds of CPU to start. */
const codingAgents = {include: ['test/interop/coding-agents/**/*.test.ts'], maxWorkers: 2, testTimeout: 300_000};

/** The real peers on the usual server, and then they, the library and kept replies on the newest. */
function interop() {
	installAll();
	const project = (name, folders, env) => ({
		test: {
			...common,
			name,
			env: {...common.env, ...env},
			include: folders.map(folder => `test/${folder}/**/*.test.ts`),
			exclude: codingAgents.include,
		},
	});
	const newest = {AGENT_CONSOLE_NATS_SERVER: install('nats-server')};
	return {projects: [project('usual', ['interop']), project('newest', ['interop', 'library', 'core/kept'], newest)]};
}

const common = {
	// Many tests wait on a server or a terminal, so there can be more workers than cores.
	maxWorkers: 3,
	// The developer's own setting would change what is drawn.
	env: {NO_COLOR: ''},
	// These only end a test that hangs, so they leave room for a busy machine.
	hookTimeout: 60_000,
	testTimeout: 120_000,
	expect: {poll: {timeout: 30_000, interval: 20}},
};

export default defineConfig(({mode}) => ({
	resolve: {alias: {'agent-console': fileURLToPath(new URL('source/library/index.ts', import.meta.url))}},
	test: {
		...common,
		globalSetup: 'test/support/global-setup.ts',
		...(mode === 'interop' ? interop() : {include: ['test/**/*.test.{ts,tsx}'], exclude: ['test/interop/**']}),
		...(mode === 'coding-agents' && {...codingAgents, exclude: []}),
	},
}));
