import {mkdtempSync, rmSync} from 'node:fs';
import type {Connection} from '../../library/connection/connect.js';
import type {Env} from '../../library/connection/options.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {RequestContext} from '../../library/host/interceptors.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import type {Envelope} from '../../library/protocol/envelope.js';
import {Failure, messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import {explaining} from '../files/problem.js';
import {saveFile} from '../files/save.js';
import type {HostSettings} from '../inbox/host-settings.js';
import {defaultOwner, identityOptions, machineName} from '../inbox/registration.js';
import {duration} from '../text/time.js';
import type {TrustedKeys} from '../trust/trusted-keys.js';
import {Guard} from './guard.js';
import {type Command, runProgram} from './run.js';

const maxAttachments = 256;

export type ProgramSettings = HostSettings & {
	readonly agent: string;
	readonly command: Command;
	readonly trusted: TrustedKeys;
	readonly concurrency: number;
	readonly timeLimitMs?: number;
};

type Listeners = {
	/** No line holds text of a request. */
	log(line: string): void;
	/** The server has taken the agent off the bus. */
	onLost(error: unknown): void;
};

/** A program as an agent on the bus. Each prompt runs it once. */
export class ProgramAgent {
	readonly #guard: Guard;
	readonly #runs = new Set<Promise<void>>();
	#service?: AgentService;

	/** The program gets all of `env`. */
	constructor(
		private readonly settings: ProgramSettings,
		private readonly env: Env,
		private readonly listeners: Listeners,
	) {
		this.#guard = new Guard(env, error => listeners.log(`Programs will outlive a kill -9: ${messageOf(error)}`));
	}

	async start(nc: Connection): Promise<{address: string; signingKey?: string}> {
		const {settings} = this;
		const {log, onLost} = this.listeners;
		const {agent, owner = defaultOwner(), name = machineName(), trusted} = settings;
		const identity = await identityOptions(nc, settings, key =>
			log(`${trusted.describe(key)}: refused, not in --allow`),
		);
		const service: AgentService = new AgentService({
			...identity,
			agent,
			owner,
			name,
			// The command line stays private, since it may hold a secret.
			description: settings.description ?? 'A program, served by agent-console',
			maxConcurrentPrompts: settings.concurrency,
			interceptors: [(context, next) => this.#logged(context, next)],
			onRefused({code, message, cause}) {
				// A key that is not allowed has its line already.
				if (code !== 403) log(`Refused a request with error ${code}: ${message}${cause ? `, because ${cause}` : ''}`);
			},
			onError: error => (service.isStopped && error instanceof Failure ? onLost(error) : log(messageOf(error))),
		});
		this.#service = service;
		await service.onPrompt((envelope, stream) => this.#answer(envelope, stream)).start();
		return {address: service.address, signingKey: identity.signingKey?.user};
	}

	/** Each caller gets an error. Resolves once every program has ended. */
	async stop(): Promise<void> {
		await this.#service?.stop();
		await Promise.all(this.#runs);
	}

	async #logged({sender}: RequestContext, next: () => Promise<void>): Promise<void> {
		const startedAt = performance.now();
		const run = next()
			.then(
				() => 'the program exited with status 0',
				error => (error instanceof RequestRejectedError ? error.message : 'failed'),
			)
			.then(outcome => {
				const who = sender.trust === 'verified' ? this.settings.trusted.describe(sender.id.user) : 'unverified sender';
				this.listeners.log(`${who}: ${outcome}, after ${duration(performance.now() - startedAt)}`);
				this.#runs.delete(run);
			});
		this.#runs.add(run);
		await run;
	}

	#nameOf(key: string): string | undefined {
		try {
			return this.settings.trusted.load().nameOf(key);
		} catch (error) {
			this.listeners.log(messageOf(error));
			return undefined;
		}
	}

	async #answer({prompt, attachments}: Envelope, {sender, signal, send}: ResponseStream): Promise<void> {
		const {command, timeLimitMs} = this.settings;
		if (attachments.length > maxAttachments) {
			throw new RequestRejectedError(400, `over ${maxAttachments} attachments: send an archive`);
		}

		// It is made even with no files, or "$AGENT_ATTACHMENTS"/* would mean /*.
		const {folderPrefix} = this.#guard;
		const folder = explaining('make', folderPrefix, () => mkdtempSync(folderPrefix));
		const stop = new AbortController();
		signal.addEventListener('abort', () => stop.abort(signal.reason));
		// The library's own limit would start the next prompt while this program was still ending.
		const expire = (ms: number): void =>
			stop.abort(new RequestRejectedError(500, `the program reached its time limit of ${ms / 1000} s`));
		const timer = timeLimitMs && setTimeout(expire, timeLimitMs, timeLimitMs);
		try {
			for (const {filename, content} of attachments) saveFile(folder, filename, content);
			const key = sender.trust === 'verified' ? sender.id.user : undefined;
			const env = {
				...this.env,
				AGENT_ATTACHMENTS: folder,
				AGENT_SENDER: key,
				AGENT_SENDER_NAME: key && this.#nameOf(key),
			};
			const hadLeftovers = await runProgram(command, {
				input: prompt,
				folder,
				env,
				guard: this.#guard,
				signal: stop.signal,
				send,
			});
			if (hadLeftovers) this.listeners.log('The program left processes behind, and they were ended.');
		} finally {
			clearTimeout(timer);
			this.#remove(folder);
		}
	}

	#remove(folder: string): void {
		try {
			explaining('remove', folder, () => rmSync(folder, {recursive: true, force: true}));
		} catch (error) {
			this.listeners.log(messageOf(error));
		}
	}
}
