import {AsyncLocalStorage} from 'node:async_hooks';
import {mkdtempSync, realpathSync} from 'node:fs';
import {rm} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {aroundEach, type TestContext} from 'vitest';

// Vitest's global onTestFinished cannot tell concurrent tests apart, so each carries its context with it.
const current = new AsyncLocalStorage<TestContext>();
aroundEach((run, context) => current.run(context, run));

/** Runs when the current test finishes, last added first. Outside a test, cleaning up is the caller's job. */
export function afterTest(cleanUp: () => unknown): void {
	current.getStore()?.onTestFinished(async () => void (await cleanUp()));
}

export function temporaryFolder(): string {
	const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'agent-console-test-')));
	// A process that is exiting may still write its compile cache, and only this `rm` lists a folder again as it retries.
	afterTest(() => rm(folder, {recursive: true, force: true, maxRetries: 3}));
	return folder;
}
