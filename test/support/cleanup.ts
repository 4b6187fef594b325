import {mkdtempSync, realpathSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {onTestFinished} from 'vitest';

/** Runs when the current test finishes, last added first. Outside a test, cleaning up is the caller's job. */
export function afterTest(cleanUp: () => void | Promise<void>): void {
	try {
		onTestFinished(cleanUp);
	} catch {
		// Vitest throws when no test is running, as in beforeAll.
	}
}

export function temporaryFolder(): string {
	const folder = realpathSync(mkdtempSync(path.join(tmpdir(), 'agent-console-test-')));
	afterTest(() => rmSync(folder, {recursive: true, force: true, maxRetries: 3}));
	return folder;
}
