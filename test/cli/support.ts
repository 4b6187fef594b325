import type {Msg} from '@nats-io/transport-node';
import {newInbox, toNatsHeaders} from '../../source/library/connection/messages.js';
import {startServer} from '../support/nats.js';
import {runCli, spawnCli, startConsole} from '../support/pty.js';
import {connectWith} from '../support/secure-servers.js';

export const hostile = '\x1b]52;c;ZXZpbA==\x07\x1b[2J\r\x9b31m\u202e';
export const obeyed = /[\x07\x1b\r\x9b\u202e]/;

export type Turn = {
	request: Msg;
	text: string;
	send(type: string, data: unknown): void;
	say(text: string): void;
	/** Gives the answer, if one ever comes. */
	ask(question: string): Promise<string>;
	fail(code: number, description: string): void;
	end(text?: string): void;
};
type Script = (turn: Turn) => unknown;
type MockOptions = {address?: string; token?: string; description?: string; metadata?: object; limits?: object};

let count = 0;

/** An agent on bare subscriptions, so that it can break any rule. */
export async function mockAgent(
	server: string,
	script: Script = turn => turn.end(turn.text),
	options: MockOptions = {},
) {
	const {address = 'echo/me/one', description, limits} = options;
	const [agent, owner, name] = address.split('/');
	const nc = await connectWith({server});
	const id = `instance${count++}`;
	const subject = `agents.prompt.${options.token ?? agent}.${owner}.${name}`;
	const metadata = {agent, owner, protocol_version: '0.3', ...options.metadata};
	const endpoints = [{name: 'prompt', subject, queue_group: 'agents', metadata: limits}];
	const record = JSON.stringify({name: 'agents', id, description, metadata, endpoints});
	const prompts: string[] = [];
	const answers: string[] = [];
	const serve = (on: string, handle: (message: Msg) => unknown, queue?: string) =>
		nc.subscribe(on, {queue, callback: (_error, message) => void handle(message)});

	function turnOf(request: Msg): Turn {
		const send = (type: string, data: unknown) => request.respond(JSON.stringify({type, data}));
		const ask = (prompt: string) =>
			new Promise<string>(resolve => {
				const inbox = newInbox(nc);
				serve(inbox, message => {
					answers.push(message.string());
					resolve(message.string());
				});
				send('query', {id: prompt, reply_subject: inbox, prompt});
			});
		const fail = (code: number, description: string) => {
			const headers = toNatsHeaders({'Nats-Service-Error-Code': String(code), 'Nats-Service-Error': 'failed'});
			request.respond(JSON.stringify({message: description}), {headers});
		};

		const end = (text?: string) => {
			if (text !== undefined) send('response', text);
			request.respond();
		};

		prompts.push(request.string());
		return {request, text: request.string(), send, say: text => send('response', text), ask, fail, end};
	}

	for (const on of ['$SRV.INFO.agents', `$SRV.*.agents.${id}`]) serve(on, message => message.respond(record));
	const endpoint = serve(subject, request => script(turnOf(request)), 'agents');
	await nc.flush();
	const beat = (seconds: number) => {
		const fields = {agent, owner, instance_id: id, ts: new Date().toISOString(), interval_s: seconds};
		nc.publish(subject.replace('prompt', 'hb'), JSON.stringify(fields));
	};

	return {nc, id, endpoint, prompts, answers, beat};
}

/** A server, and the program pointed at it. */
export async function startBus(config?: string) {
	const server = await startServer(config);
	const on = (args: readonly string[]) => ['-s', server.url, ...args];
	return {
		server,
		url: server.url,
		agent: (script?: Script, options?: MockOptions) => mockAgent(server.url, script, options),
		run: (args: readonly string[], options?: Parameters<typeof runCli>[1]) => runCli(on(args), options),
		spawn: (args: readonly string[], options?: Parameters<typeof runCli>[1]) => spawnCli(on(args), options),
		terminal: (args: readonly string[]) => startConsole({args: on(args)}),
	};
}

/** Configuration under which the user `limited` has these permissions, and anyone who gives no name has all. */
export const limitedUser = (permissions: string): string =>
	`no_auth_user: open\nauthorization {users: [{user: open}, {user: limited, password: pw, permissions: {${permissions}}}]}`;
export const asLimited = ['--user', 'limited', '--password', 'pw'];

export const jsonLines = (text: string) =>
	text
		.split('\n')
		.filter(Boolean)
		.map(line => JSON.parse(line));
