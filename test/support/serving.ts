import {expect} from 'vitest';
import {type PromptOptions, prompt} from '../../source/library/caller/prompt.js';
import {decodeActivity} from '../../source/library/protocol/activity.js';
import type {Agent} from '../../source/library/protocol/agent.js';
import {follow, lookUpAddress} from './caller.js';
import {afterTest} from './cleanup.js';
import {cliOn} from './cli.js';
import type {PipeOptions} from './pty.js';
import {connectWith} from './secure-servers.js';
import {until} from './wait.js';

type Options = PromptOptions & {conversation?: string; answer?: string};

/** A connection of its own to one agent. */
export async function callerOf(server: {url: string}, address: string, login = {}) {
	const nc = await connectWith({server: server.url, ...login});
	const agent: Agent = await lookUpAddress(nc, address);
	async function send(text = 'go', {conversation, answer, ...options}: Options = {}) {
		const extras = conversation === undefined ? options.extras : {conversation};
		return follow(await prompt(nc, agent, text, {...options, extras}), {answer});
	}

	async function ask(text?: string, options?: Options) {
		const reply = await send(text, options);
		const error = await reply.ended;
		const statuses = reply.of('status').flatMap(({status}) => (status === 'ack' ? [] : [status]));
		return {
			text: reply.text(),
			error,
			receipt: reply.stream.receipt,
			activities: statuses.map(decodeActivity),
			questions: reply.of('query').map(({query}) => query.prompt),
			files: reply.of('response').flatMap(({attachments}) => attachments),
		};
	}

	return {nc, agent, send, ask};
}

/** Starts `serve` with these arguments, and connects a caller that logs in with `login`. */
export async function startServe(
	server: {url: string},
	args: string[],
	{login, ...options}: PipeOptions & {login?: object},
) {
	const host = cliOn(server).spawn(['serve', ...args], options);
	const stop = () => host.child.kill() && host.exited;
	const address = () => /Serving (\S+)/.exec(host.stderr())?.[1];
	await until(() => address() ?? host.child.exitCode !== null, 150_000);
	expect(host.stderr()).toContain('Serving');
	// A coding agent may write to its folders until it has ended.
	if (!args.includes('--')) afterTest(stop);
	return {server, host, stop, ...(await callerOf(server, address(), login))};
}
