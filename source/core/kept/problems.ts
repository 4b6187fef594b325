import {setTimeout as sleep} from 'node:timers/promises';
import {JetStreamApiCodes, JetStreamApiError} from '@nats-io/jetstream';
import type {Connection} from '../../library/connection/connect.js';
import {denial} from '../../library/connection/denial.js';
import {ConnectionState} from '../../library/connection/state.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';

export class NoStream extends Failure {
	constructor() {
		super(
			'invalid',
			'The stream that keeps replies has been deleted, or is in another JetStream domain. To make one, run: agent-console keep on',
		);
	}
}

/** JetStream did not answer, as while a cluster chooses a leader. It may in a moment. */
export class NoAnswer extends Failure {
	constructor(detail: string) {
		super('unreachable', `JetStream did not answer (${safeLine(detail)}). Try again in a moment.`);
	}
}

/** The account or the stream has as many consumers as it may. One may be free in a moment. */
class NoConsumer extends NoAnswer {
	override readonly message = 'JetStream has no consumer to spare. Try again later, or have max_consumers raised.';
}

/** The account or the server cannot give a stream this much storage. */
export class NoStorage extends Failure {
	constructor(detail: string) {
		super(
			'invalid',
			`JetStream refused: ${safeLine(detail)}. Ask for less with --max, or ask the operator for more room.`,
		);
	}
}

export const startIsGone = (): Failure =>
	new Failure(
		'incomplete',
		'The start of this reply has aged out of the stream, or made way for newer ones. To keep more, raise keep on --for or --max.',
		'gap',
	);

/** Nobody serves JetStream's API, which in a cluster can also be for a moment. */
export class NoJetStream extends Failure {
	constructor() {
		super(
			'invalid',
			'Keeping replies needs JetStream, which is off on this server or for this account. Ask the operator to enable it, or name its domain with --js-domain.',
		);
	}
}

/** JetStream's error codes. A cluster whose nodes all lack the room says that it has no suitable peers. */
const codes = {tooManyConsumers: 10_026, storageExceeded: 10_047, noSuitablePeers: 10_005, noSuchTier: 10_120};

export const isNoSuchTier = (error: unknown): boolean =>
	error instanceof JetStreamApiError && error.code === codes.noSuchTier;

type Thrown = Error & {operation?: 'publish' | 'subscription'; subject?: string; cause?: unknown};

/** Puts an error of the JetStream client in words that name the remedy. */
export function explainJetStream(error: unknown): Failure {
	if (error instanceof Failure) return error;
	for (let cause = error as Thrown | undefined; cause; cause = cause.cause as Thrown | undefined) {
		if (cause.operation && cause.subject) return denial(cause.operation, cause.subject);
		if (cause.name === 'JetStreamNotEnabled') return new NoJetStream();
	}

	if (!(error instanceof JetStreamApiError) || error.status === 503) return new NoAnswer(messageOf(error));
	if (error.code === JetStreamApiCodes.StreamNotFound) return new NoStream();
	if (isNoSuchTier(error))
		return new Failure('invalid', 'This account has no tier with that many replicas. Choose another --replicas.');
	if (error.code === codes.tooManyConsumers) return new NoConsumer(error.message);
	if (error.code === codes.storageExceeded || error.code === codes.noSuitablePeers) return new NoStorage(error.message);
	return new Failure(
		'invalid',
		`JetStream refused: ${safeLine(error.message)}. Ask for less, or ask the operator for more room.`,
	);
}

export const explained = <T>(work: Promise<T>): Promise<T> =>
	work.catch((error: unknown) => {
		throw explainJetStream(error);
	});

export const retryMs = 250;
/** How long to wait for one kind of problem to pass. Pauses are added up, since a clock would run on in sleep. */
const shortWaitMs = 30_000;
const longWaitMs = 10 * 60_000;

type Patience = {
	readonly signal?: AbortSignal;
	readonly isPatient?: boolean;
	/** Brief work asks more often, so that it gets the next free consumer. Other work waits longer for its turn. */
	readonly isBrief?: boolean;
	onWait?(): void;
};

/** Does some work, and does it again for as long as its problem may pass. */
export async function retrying<T>(nc: Connection, work: () => Promise<T>, patience: Patience): Promise<T> {
	const {signal, isPatient, isBrief, onWait} = patience;
	const state = ConnectionState.of(nc);
	const longMs = isPatient ? Number.POSITIVE_INFINITY : longWaitMs;
	const waits = {
		connection: {pauseMs: retryMs, limitMs: longMs},
		answer: {pauseMs: retryMs, limitMs: shortWaitMs},
		consumer: isBrief ? {pauseMs: retryMs / 10, limitMs: shortWaitMs} : {pauseMs: retryMs, limitMs: longMs},
	};
	for (let [last, waitedMs] = [waits.connection, 0]; ; ) {
		signal?.throwIfAborted();
		let problem = new Failure('unreachable', 'The connection did not come back.');
		try {
			if (state.canSend) return await work();
		} catch (error) {
			if (!(error instanceof NoAnswer || error instanceof NoJetStream)) throw error;
			problem = error;
		}

		const wait = state.isUp ? waits[problem instanceof NoConsumer ? 'consumer' : 'answer'] : waits.connection;
		[last, waitedMs] = [wait, wait === last ? waitedMs + wait.pauseMs : 0];
		if (state.isEnding || waitedMs > wait.limitMs) throw problem;
		onWait?.();
		// At random, so that readers who wait for the same consumer do not all ask at once.
		await sleep(Math.random() * 2 * wait.pauseMs);
	}
}
