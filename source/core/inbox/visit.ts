import {setTimeout as sleep} from 'node:timers/promises';
import {newVisitorName} from '../../library/approvals/visitor.js';
import type {Connection} from '../../library/connection/connect.js';
import {patienceOf} from '../../library/connection/dialled.js';
import {Gathering} from '../../library/connection/gathering.js';
import {disconnected} from '../../library/connection/messages.js';
import {ConnectionState} from '../../library/connection/state.js';
import {AgentService} from '../../library/host/agent-service.js';
import type {RequestContext} from '../../library/host/interceptors.js';
import {deskOf} from '../../library/protocol/desk.js';
import {asksForDecision, visitorMark} from '../../library/protocol/extensions.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import type {Signed} from '../history/signed.js';
import type {HostSettings} from './host-settings.js';
import {Inbox} from './inbox.js';
import {identityOptions, ownerOf, withOwnerRemedy} from './registration.js';
import type {InboxRequest} from './request.js';

export type VisitOptions = {
	/** Takes only the requests whose hash starts with this. */
	readonly id?: string;
	keepSigned?(signed: Signed): void;
	onFull(): void;
	onRefused(key: string): void;
	onError(error: unknown): void;
};

export type Visit = {
	readonly owner: string;
	/** The decisions that wait, one for each hash. */
	readonly requests: readonly InboxRequest[];
	/** By a desk's address, the hashes of the requests that wait there. Only a console can answer them. */
	readonly atDesks: ReadonlyMap<string, ReadonlySet<unknown>>;
};

/** Anyone who has seen a request can send a copy. The one to show is from the sender of whom most is known. */
function withoutCopies(requests: readonly InboxRequest[], {trusted}: HostSettings): InboxRequest[] {
	const rank = ({senderKey: key}: InboxRequest): number => (key ? 1 + Number(Boolean(trusted?.nameOf(key))) : 0);
	const best = new Map<string | undefined, InboxRequest>();
	for (const request of requests) {
		const rival = best.get(request.digest);
		if (!rival || rank(request) > rank(rival)) best.set(request.digest, request);
	}

	return [...best.values()];
}

/**
 * Joins the bus as the person for a moment, at an address of its own, so that it takes no request from their console.
 * Each caller that waits for the person hears its heartbeat, and sends its request there. `work` starts once those
 * have arrived, and the visit ends when `work` does.
 */
export async function visit<T>(
	nc: Connection,
	settings: HostSettings,
	options: VisitOptions,
	work: (visit: Visit) => Promise<T>,
): Promise<T> {
	const owner = ownerOf(nc, settings);
	const {answerWithinSeconds = 3600} = settings;
	const arrived: InboxRequest[] = [];
	const atDesks = new Map<string, Set<unknown>>();
	let gathering: Gathering | undefined;
	const inbox = new Inbox({
		onFull: options.onFull,
		onRequest(request) {
			arrived.push(request);
			gathering?.heard();
		},
	});

	function admit(context: RequestContext, next: () => Promise<void>): Promise<void> {
		const {envelope, digest} = context;
		const desk = deskOf(envelope)?.address;
		if (desk !== undefined) atDesks.set(desk, (atDesks.get(desk) ?? new Set()).add(digest));
		if (asksForDecision(envelope) && digest?.startsWith(options.id ?? '')) return inbox.admit(context, next);
		throw new RequestRejectedError(409, 'here only for a moment, and not for this request');
	}

	const identity = await identityOptions(nc, settings, options.onRefused);
	const signingKey = identity.signingKey?.user;
	const service = new AgentService({
		...identity,
		agent: 'human',
		owner,
		name: newVisitorName(),
		description: settings.description ?? 'A person, here for a moment to take decisions',
		extraMetadata: visitorMark,
		// Callers do not look up a visitor's record, so one that asks for a key must find it here.
		heartbeatExtras: () => ({...visitorMark, ...(signingKey && {signing_nkey: signingKey})}),
		interceptors: [admit],
		resolveAgent: async () => undefined,
		maxConcurrentPrompts: Number.POSITIVE_INFINITY,
		onError: options.onError,
	});
	const requestOptions = {answerWithinMs: answerWithinSeconds * 1000, keepSigned: options.keepSigned};
	service.onPrompt((envelope, stream) => inbox.receive(envelope, stream, requestOptions));
	await service.start().catch(error => {
		throw withOwnerRemedy(error, nc, settings);
	});
	try {
		gathering = new Gathering(nc);
		if (arrived.length > 0) gathering.heard();
		// One caller's speed says nothing of another's, so a list gives each of them the whole timeout.
		await Promise.all([gathering.ended, options.id === undefined && sleep(patienceOf(nc), undefined, {ref: false})]);
		// A large request may still be on its way, and the server's answer to a ping comes after it.
		if (!(await ConnectionState.of(nc).settle())) throw disconnected();
		const waiting = arrived.filter(({isWaiting}) => isWaiting);
		return await work({owner, atDesks, requests: withoutCopies(waiting, settings)});
	} finally {
		await service.stop();
	}
}
