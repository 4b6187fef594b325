import {execFileSync} from 'node:child_process';
import {chmodSync, mkdirSync, readdirSync, readFileSync, statSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {install} from '../../scripts/tools.js';
import {temporaryFolder} from '../support/cleanup.js';
import {cliPath} from '../support/pty.js';

function userOnNode22() {
	const [home, temporary] = [temporaryFolder(), temporaryFolder()];
	const cache = path.join(home, '.cache/agent-console/compiled');
	const options = {env: {HOME: home, TMPDIR: temporary}, encoding: 'utf8'} as const;
	return {
		cache,
		temporary,
		help: () => execFileSync(install('node'), [cliPath, '--help'], options),
		cached: () =>
			readdirSync(cache, {recursive: true})
				.map(name => path.join(cache, name))
				.filter(file => statSync(file).isFile()),
	};
}

test('compiled code is kept in a private cache, and a damaged file of it does no harm', () => {
	const {cache, temporary, help, cached} = userOnNode22();
	const expected = help();
	expect(statSync(cache).mode & 0o777).toBe(0o700);
	expect(readdirSync(temporary)).toEqual([]);
	expect(cached()).not.toEqual([]);
	for (const file of cached()) writeFileSync(file, readFileSync(file).fill(7, 100));
	expect(help()).toBe(expected);
});

test('a cache to which others could write is not used', () => {
	const {cache, help, cached} = userOnNode22();
	mkdirSync(cache, {recursive: true});
	chmodSync(cache, 0o777);
	expect(help()).toContain('whoami');
	expect(cached()).toEqual([]);
});
