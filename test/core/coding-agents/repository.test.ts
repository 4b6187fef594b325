import {execFileSync} from 'node:child_process';
import {cpSync, mkdirSync, realpathSync} from 'node:fs';
import {expect, test} from 'vitest';
import {mainCheckoutOf, projectFoldersOf} from '../../../source/core/coding-agents/repository.js';
import {temporaryFolder} from '../../support/cleanup.js';

test('a linked worktree belongs to its main checkout, and a folder that only claims to be one does not', () => {
	const root = realpathSync(temporaryFolder());
	const git = (...args: string[]) => execFileSync('git', args, {cwd: root, env: {PATH: process.env.PATH, HOME: root}});
	git('init', '--quiet', 'main');
	git('-C', 'main', '-c', 'user.name=a', '-c', 'user.email=a@example.com', 'commit', '--allow-empty', '-m', 'First');
	git('-C', 'main', 'worktree', 'add', '--quiet', '../linked');
	mkdirSync(`${root}/linked/sub`);
	cpSync(`${root}/linked`, `${root}/copy`, {recursive: true});
	expect(projectFoldersOf(`${root}/linked/sub`)).toEqual([`${root}/linked/sub`, `${root}/linked`, `${root}/main`]);
	expect(mainCheckoutOf(`${root}/copy`)).toBe(`${root}/copy`);
});
