import {AsyncLocalStorage} from 'node:async_hooks';
import {mkdtempSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {type TestContext, test} from 'vitest';

// Vitest's global onTestFinished cannot tell concurrent tests apart, so each carries its context with it.
const current = new AsyncLocalStorage<TestContext>();

export const afterTest = (cleanUp: () => unknown) =>
	current.getStore()?.onTestFinished(async () => void (await cleanUp()));

export function temporaryFolder(): string {
	const folder = mkdtempSync(path.join(tmpdir(), 'agent-console-test-'));
	afterTest(() => rmSync(folder, {recursive: true, force: true}));
	return folder;
}

type Body = () => Promise<unknown>;

/** A test that runs at the same time as its neighbours. */
export const together = (name: string, body: Body) => test.concurrent(name, context => current.run(context, body));

/** For a test that changes something global, or needs the processor to itself. */
export const alone = (name: string, body: Body) => test(name, context => current.run(context, body));
