import {mkdirSync, symlinkSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {loginMethod} from '../../../source/core/coding-agents/agents/gemini/login.js';
import {temporaryFolder} from '../../support/cleanup.js';

test("Gemini CLI is told to use its key only where that would not delete the person's login", () => {
	const HOME = temporaryFolder();
	const methodWith = (env: object) => loginMethod([], {HOME, ...env}, temporaryFolder());
	expect([methodWith({GEMINI_API_KEY: 'key'}), methodWith({})]).toEqual(['gemini-api-key', undefined]);
	mkdirSync(`${HOME}/.gemini`);
	writeFileSync(`${HOME}/.gemini/settings.json`, '{"security": {"auth": {"selectedType": "oauth-personal"}}}');
	expect(methodWith({GEMINI_API_KEY: 'key'})).toBeUndefined();
});

test("a repository's settings that lead to a device are not read", () => {
	const folder = temporaryFolder();
	mkdirSync(`${folder}/.gemini`);
	symlinkSync('/dev/zero', `${folder}/.gemini/settings.json`);
	expect(loginMethod([], {HOME: temporaryFolder(), GEMINI_API_KEY: 'key'}, folder)).toBe('gemini-api-key');
});
