import {execFile} from 'node:child_process';
import {cpSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {promisify} from 'node:util';
import {expect, test} from 'vitest';
import {afterTest} from '../support/cleanup.js';
import {cliPath} from '../support/pty.js';

const run = promisify(execFile);
const dist = path.dirname(cliPath);
const node = async (...args: string[]) => (await run(process.execPath, args, {env: {}})).stdout;

test('V8 accepts the compiled code that the build stored', async () => {
	const code = `
		const vm = require('node:vm');
		vm.Script = class extends vm.Script {
			constructor(...args) {
				super(...args);
				console.log('rejected:', this.cachedDataRejected);
			}
		};
		process.argv.push('program', '--version');
		require(${JSON.stringify(path.join(dist, 'cli.cjs'))});`;
	const verdicts = (await node('--eval', code)).match(/rejected: .*/g);
	expect(new Set(verdicts)).toEqual(new Set(['rejected: false']));
});

test.each([
	['is missing, as for another Node', (file: string) => rmSync(file)],
	['is cut short', (file: string) => writeFileSync(file, readFileSync(file).subarray(0, 100))],
])('the program runs the same if its compiled code %s', async (_, spoil) => {
	const copy = mkdtempSync(path.join(tmpdir(), 'agent-console-dist-'));
	afterTest(() => rmSync(copy, {recursive: true}));
	cpSync(dist, copy, {recursive: true});
	const compiled = readdirSync(path.join(copy, 'chunks')).filter(name => name.endsWith('.v8'));
	expect(compiled).not.toEqual([]);
	for (const name of compiled) spoil(path.join(copy, 'chunks', name));
	expect(await node(path.join(copy, 'cli.cjs'), '--help')).toBe(await node(cliPath, '--help'));
});
