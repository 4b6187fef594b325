import {once} from 'node:events';
import {setTimeout as sleep} from 'node:timers/promises';
import type {Evidence} from '../../library/approvals/evidence.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import type {RequestContext} from '../../library/host/interceptors.js';
import type {Sender} from '../../library/identity/sender.js';
import {Deadline} from '../../library/protocol/deadline.js';
import {CancelledError} from '../../library/protocol/extensions.js';
import {publicFailure, RequestRejectedError} from '../../library/protocol/failure.js';
import {TraceLog} from '../../library/trace/trace-log.js';
import {Notifications} from '../approvals/notifications.js';
import type {Notifier} from '../approvals/notifier.js';
import type {BusConnection} from '../bus/bus.js';
import {hasRoom, inboxLimits, tooManyWaiting} from '../inbox/limits.js';
import {hasLeft, whileCallerStays} from '../programs/caller.js';
import type {Log} from '../programs/log.js';
import type {Prompt, Responder} from '../programs/service.js';
import {HeldRequest} from './held-request.js';
import type {Members} from './members.js';
import {checkPassable, passedOn} from './passing-on.js';

const checkMs = 1000;
/** As long as an inbox waits for a caller to come back. */
const graceMs = 60_000;
/** How long a member who was out of reach when a request ended can come back and learn how it did. */
const lateNewsMs = 600_000;

export type DeskSettings = {
	readonly address: string;
	/** The members as the operator named them. */
	readonly people: readonly string[];
	readonly members: Members;
	readonly withinMs: number;
	readonly notifier?: Notifier;
	readonly log: Log;
	/** Hears, at most once a second, that the number of waiting requests has changed. */
	onCountChanged(): void;
};

/** How a request ended without a reply: a word for `--notify`, and the reason that the members see. */
function endingOf(error: unknown, {stream}: Prompt): [result: string, reason: string] {
	if (error instanceof CancelledError) return ['cancelled', error.by ? error.message : 'the caller cancelled it'];
	if (stream.signal.aborted) return ['failed', 'the desk was stopped'];
	if (!(error instanceof RequestRejectedError)) return ['failed', 'the desk failed'];
	return error.code === 403
		? ['declined', 'everyone declined it']
		: [error.code === 409 ? 'caller left' : 'expired', error.message];
}

/** An agent that is always there, and that people answer for. */
export class Desk implements Responder {
	readonly description: string;
	readonly success = 'answered';
	readonly hasConversations = false;
	readonly #senders = new Set<Sender>();
	readonly #held = new Set<HeldRequest>();
	readonly #ended = new Map<HeldRequest, Deadline>();
	readonly #traces: TraceLog;
	readonly #checking = setInterval(() => this.#check(), checkMs).unref();
	#toldCount = 0;

	constructor(
		private readonly connection: BusConnection,
		private readonly settings: DeskSettings,
	) {
		this.description = `A desk, answered by ${settings.people.join(', ')}`;
		this.#traces = new TraceLog(connection.nc);
	}

	heartbeatExtras(): Record<string, unknown> {
		return {availability: 'available', waiting: this.#held.size};
	}

	async admit({envelope, sender}: RequestContext, next: () => Promise<void>): Promise<void> {
		checkPassable(envelope, this.settings.people);
		if (!hasRoom([...this.#senders], sender, inboxLimits)) throw tooManyWaiting('at this desk');
		this.#senders.add(sender);
		await next().finally(() => this.#senders.delete(sender));
	}

	async answer(prompt: Prompt): Promise<void> {
		const {nc, tracker} = this.connection;
		const {address, members, withinMs, notifier, log} = this.settings;
		const {envelope, stream, sender} = prompt;
		const trace = await this.#traces.passOn(envelope, stream.sender);
		const request = passedOn(prompt, {address, withinMs, tracker, trace, limit: maxPayloadOf(nc)});
		const held = new HeldRequest({nc, tracker, address, members, stream, ...request});
		const about = {
			id: stream.id,
			text: prompt.text,
			from: sender?.name ?? sender?.key ?? null,
			waitingFor: held.waitingFor,
		};
		const notifications = notifier && new Notifications(notifier, about, withinMs);
		this.#held.add(held);
		try {
			const reply = await this.#firstReply(held, prompt);
			const name = members.nameOf(reply.receipt.claims.by);
			await stream.status(`answered by ${name}`);
			await stream.send({text: reply.reply, attachments: reply.files});
			log(`${name} replied (${stream.id})`);
			this.#end(held, `answered by ${name}`, reply);
			notifications?.end('answered', {isSettled: true});
		} catch (error) {
			const [result, reason] = endingOf(error, prompt);
			this.#end(held, reason);
			if (notifications) notifications.waitingFor = held.waitingFor;
			notifications?.end(result, {isSettled: result === 'declined'});
			throw error;
		}
	}

	async stop(): Promise<void> {
		clearInterval(this.#checking);
		this.#traces.stop();
		await Promise.all([...this.#ended.keys()].map(ended => ended.stop()));
		this.connection.tracker.stop();
	}

	/** Gives the reply once the caller is there to hear it. */
	#firstReply(held: HeldRequest, prompt: Prompt): Promise<Evidence> {
		const {withinMs} = this.settings;
		const late = new AbortController();
		const tooLate = publicFailure('no answer in time', `nobody answered within ${withinMs / 1000} s`);
		const deadline = new Deadline(withinMs, () => late.abort(tooLate));
		async function wait(signal: AbortSignal): Promise<Evidence> {
			const reply = await Promise.race([held.reply, signal.aborted ? undefined : once(signal, 'abort')]);
			Deadline.enforceAll();
			while (!signal.aborted && (await hasLeft(prompt.stream))) await sleep(checkMs);
			signal.throwIfAborted();
			return reply as Evidence;
		}

		return whileCallerStays(prompt, AbortSignal.any([prompt.signal, late.signal]), wait, graceMs).finally(() =>
			deadline.stop(),
		);
	}

	/** The caller does not wait for the members to be told. */
	#end(held: HeldRequest, reason: string, used?: Evidence): void {
		this.#held.delete(held);
		this.#ended.set(held, new Deadline(lateNewsMs));
		held.end(reason, used);
	}

	#check(): void {
		this.settings.members.refresh();
		for (const held of this.#held) held.check();
		for (const [ended, deadline] of this.#ended)
			if (!ended.isInAConsole || deadline.hasPassed) void ended.stop().then(() => this.#ended.delete(ended));
		if (this.#held.size !== this.#toldCount) this.settings.onCountChanged();
		this.#toldCount = this.#held.size;
	}
}
