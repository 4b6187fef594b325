import {existsSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {copyByCommand} from '../../../source/tui/terminal/clipboard.js';
import {temporaryFolder} from '../../support/cleanup.js';

test('macOS copies through pbcopy, in UTF-8, unless the session is remote', async () => {
	const folder = temporaryFolder();
	const copied = path.join(folder, 'copied');
	writeFileSync(path.join(folder, 'pbcopy'), `#!/bin/sh\necho "$LC_ALL $(cat)" >>"${copied}"`, {mode: 0o755});
	const env = {PATH: `${folder}:${process.env.PATH}`};
	copyByCommand('remote', {...env, SSH_CONNECTION: 'somewhere'}, 'darwin');
	copyByCommand('linux', env, 'linux');
	copyByCommand('Zürich', env, 'darwin');
	await expect.poll(() => existsSync(copied) && readFileSync(copied, 'utf8')).toBe('en_US.UTF-8 Zürich\n');
});
