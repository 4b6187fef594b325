import {fileURLToPath} from 'node:url';
import {defineConfig} from 'vitest/config';

export default defineConfig({
	resolve: {alias: {'agent-console': fileURLToPath(new URL('source/library/index.ts', import.meta.url))}},
	test: {
		include: ['test/**/*.test.{ts,tsx}'],
		globalSetup: 'test/support/global-setup.ts',
		// Most tests wait on a server or a terminal, so there can be more workers than cores.
		maxWorkers: 4,
		hookTimeout: 30_000,
		testTimeout: 30_000,
		expect: {poll: {timeout: 10_000, interval: 20}},
	},
});
