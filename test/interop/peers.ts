import {execFile, spawn} from 'node:child_process';
import path from 'node:path';
import {createInterface} from 'node:readline';
import {text} from 'node:stream/consumers';
import {install} from '../../scripts/tools.js';
import {afterTest, temporaryFolder} from '../support/cleanup.js';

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

/** Runs a script of this folder, which takes one JSON argument and prints one line of JSON. */
function python(script: string, settings: object) {
	const child = spawn(install('python'), ['-B', path.join(import.meta.dirname, script), JSON.stringify(settings)]);
	afterTest(() => child.kill('SIGKILL'));
	const stderr = text(child.stderr);
	async function result() {
		for await (const line of createInterface(child.stdout)) return JSON.parse(line);
		throw new Error(`${script} failed:\n${await stderr}`);
	}

	return {child, result};
}

/** An agent on the official host SDK. See agent.py for what it does with each prompt. */
export async function pythonAgent(settings: object) {
	const {child, result} = python('agent.py', settings);
	return {...(await result()), kill: () => child.kill('SIGKILL')};
}

/** An agent on the official SDKs that calls others, at `relay/ops/<name>`. */
export const pythonRelay = (settings: object) => python('relay.py', settings).result();

/** A traced agent on the fabric package, at `planner/ops/main` by default, which passes each prompt on. */
export const pythonPlanner = (settings: object) => python('planner.py', settings).result();

/** Many prompts at once from the official caller SDK. It gives the texts of each reply, by its prompt. */
export const pythonCrowd = (settings: object) => python('crowd.py', settings).result();

export const pythonRecords = (records: object[]) => python('records.py', records).result();

/** All that the official caller SDK makes of one agent and its replies. */
export const pythonCaller = (settings: object) => python('caller.py', settings).result();

export const pythonVerdicts = (messages: object[]) => python('verdicts.py', messages).result();
