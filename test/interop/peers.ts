import {execFile, spawn} from 'node:child_process';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {install} from '../../scripts/tools.js';
import {afterTest, temporaryFolder} from '../support/cleanup.js';
import {until} from '../support/wait.js';

/** The NATS CLI, with a home of its own and none of this machine's variables. */
export function nats(args: string[], env: Record<string, string> = {}) {
	return new Promise<{isOk: boolean; stdout: string; stderr: string}>(resolve => {
		const options = {env: {HOME: temporaryFolder(), ...env}};
		const child = execFile(install('nats'), args, options, (error, stdout, stderr) =>
			resolve({isOk: !error, stdout, stderr}),
		);
		child.stdin?.end();
		afterTest(() => child.kill());
	});
}

/** Runs a script of this folder, which takes one JSON argument and prints lines of JSON. */
function python(script: string, settings: object) {
	const child = spawn(install('python'), ['-B', path.join(import.meta.dirname, script), JSON.stringify(settings)]);
	afterTest(() => child.kill('SIGKILL'));
	const lines = [];
	let stderr = '';
	let hasEnded = false;
	createInterface(child.stdout).on('line', line => lines.push(JSON.parse(line)));
	child.stderr.on('data', data => {
		stderr += data;
	});
	child.on('close', () => {
		hasEnded = true;
	});
	async function result() {
		await until(() => hasEnded || lines.length > 0, 25_000);
		if (lines.length === 0) throw new Error(`${script} failed:\n${stderr}`);
		return lines[0];
	}

	return {child, result};
}

/** An agent on the official host SDK. See agent.py for what it does with each prompt. */
export async function pythonAgent(settings: object) {
	const {child, result} = python('agent.py', settings);
	return {...(await result()), kill: () => child.kill('SIGKILL')};
}

/** All that the official caller SDK makes of one agent and its replies. */
export const pythonCaller = (settings: object) => python('caller.py', settings).result();

export const pythonVerdicts = (messages: object[]) => python('verdicts.py', messages).result();
