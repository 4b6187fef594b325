import {spawnSync} from 'node:child_process';
import {expect} from 'vitest';
import {type PromptOptions, prompt} from '../../../source/library/caller/prompt.js';
import {follow, lookUp} from '../../support/caller.js';
import {cliOn} from '../../support/cli.js';
import {startServer} from '../../support/nats.js';
import {connectWith} from '../../support/secure-servers.js';
import {eventually, until} from '../../support/wait.js';

export const sh = (script: string) => ['sh', '-c', script];

/** A dead process that nobody has collected yet does not count. */
export const isRunning = (pid: number) =>
	/^\s*[^Z\s]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], {encoding: 'utf8'}).stdout);

/** Serves a program, and connects a caller that logs in with `login`. */
export async function serving(
	command: string[],
	{flags = ['--allow-anyone'], env = {}, server = undefined, login = {}} = {},
) {
	server ??= await startServer();
	const host = cliOn(server).spawn(['serve', ...flags, '--', ...command], {env});
	await eventually(() => expect(host.stderr()).toContain('Serving'));
	const nc = await connectWith({server: server.url, ...login});
	const agent = await lookUp(nc);
	const send = async (text = 'go', options?: PromptOptions) => follow(await prompt(nc, agent, text, options));
	return {
		server,
		host,
		agent,
		send,
		async ask(text?: string, options?: PromptOptions) {
			const reply = await send(text, options);
			const error = await reply.ended;
			return {text: reply.text(), error, receipt: reply.stream.receipt};
		},
	};
}

/** The words on the first line of a reply. */
export async function firstWords(reply: {text(): string}) {
	await until(() => reply.text().includes('\n'));
	return reply.text().split('\n')[0].split(' ');
}
