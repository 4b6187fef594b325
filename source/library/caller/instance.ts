import type {Trust} from '../identity/registration.js';
import type {Agent} from '../protocol/agent.js';
import {defaultHeartbeatSeconds} from '../protocol/heartbeat.js';
import type {JsonObject} from '../protocol/json.js';
import {isPublishable} from '../protocol/subjects.js';
import {type BeatFault, BeatVerifier, type HeardBeat} from './beat-verifier.js';
import {trustOf} from './directory.js';

/** `unknown` is for while we are disconnected ourselves, and until we have looked again. */
export type Liveness = 'online' | 'late' | 'offline' | 'unknown';

/** One running copy of an agent. Times are readings of `performance.now()`. */
export type Instance = {
	readonly agent: Agent;
	readonly liveness: Liveness;
	/** Whether a ping or a lookup showed it gone, which is surer than missed heartbeats. */
	readonly isGone: boolean;
	/** Of the registration. Reading it checks the signature, unless `isTrustKnown`. */
	readonly trust: Trust;
	/** A tracker checks each signature in the background, moments after it arrives. */
	readonly isTrustKnown: boolean;
	/** When the last few valid heartbeats arrived, oldest first. */
	readonly beats: readonly number[];
	/** The advised 30 s, until a heartbeat or the status endpoint says otherwise. */
	readonly intervalMs: number;
	readonly signsBeats: boolean;
	/** Why the latest heartbeat was discarded, if it was. */
	readonly beatFault?: BeatFault;
	/** The latest heartbeat's fields beyond the protocol's own. */
	readonly extras: Readonly<JsonObject>;
};

const lateAfterIntervals = 1.5;
const offlineAfterIntervals = 3;
/** By now, an agent on the advised interval would have beaten. */
const askAfterIntervals = 1.1;
const keptBeats = 7;
const noExtras = {};

/** We publish to it unasked, so a record must not be able to aim it at just any subject. */
export const statusSubjectOf = ({endpoints}: Agent): string | undefined =>
	endpoints.find(
		({name, subject}) => name === 'status' && isPublishable(subject) && /(?:^|\.)status(?:\.|$)/.test(subject),
	)?.subject;

/** The evidence about one instance, and the liveness that follows from it. Time is passed in. */
export class TrackedInstance implements Instance {
	liveness: Liveness = 'online';
	readonly beats: number[] = [];
	intervalMs = defaultHeartbeatSeconds * 1000;
	beatFault?: BeatFault;
	extras: Readonly<JsonObject> = noExtras;

	/** When its heartbeats were last due to start counting: at a beat, or on being found or found again. */
	heardAt: number;
	offlineAt?: number;
	pingedAt?: number;
	/** How many of its heartbeats wait for their check. */
	queuedBeats = 0;
	hasAnsweredPing = false;
	/** The server said that it no longer listens, or it did not answer when we looked again. */
	isGone = false;
	/** We were away, and have not heard from it since. */
	isInDoubt = false;
	/** Its interval is only our guess, which its status endpoint may yet correct. */
	isIntervalOpen: boolean;
	readonly #verifier: BeatVerifier;
	#trust?: Trust;

	constructor(
		public agent: Agent,
		public bytes: number,
		now: number,
	) {
		this.heardAt = now;
		if (agent.metadata.user_nkey === undefined) this.#trust = 'unsigned';
		this.isIntervalOpen = statusSubjectOf(agent) !== undefined;
		this.#verifier = new BeatVerifier(agent.metadata.user_nkey);
	}

	get trust(): Trust {
		return this.checkTrust();
	}

	get isTrustKnown(): boolean {
		return this.#trust !== undefined;
	}

	get signsBeats(): boolean {
		return this.#verifier.hasSigned;
	}

	checkTrust(): Trust {
		this.#trust ??= trustOf(this.agent);
		return this.#trust;
	}

	takeBeat(heard: HeardBeat): void {
		this.beatFault = this.#verifier.check(heard);
		if (this.beatFault) return;
		this.intervalMs = heard.beat.intervalSeconds * 1000;
		this.isIntervalOpen = false;
		// Most beats have none, and an empty object that lives until the next beat would only age the heap.
		this.extras = Object.keys(heard.beat.extras).length > 0 ? heard.beat.extras : noExtras;
		if (this.beats.push(heard.at) > keptBeats) this.beats.shift();
		// A beat waits for its check, and meanwhile a ping may have brought later news.
		if (!this.isGone || heard.at > (this.pingedAt ?? 0)) this.hear(heard.at);
	}

	hear(at: number): void {
		this.heardAt = Math.max(this.heardAt, at);
		this.isGone = false;
		this.isInDoubt = false;
	}

	/** Some accounts do not export direct pings, so silence there proves nothing until one has been answered. */
	takePing(isAnswered: boolean): void {
		if (isAnswered) this.hasAnsweredPing = true;
		if (this.hasAnsweredPing) this.isGone = !isAnswered;
	}

	needsInterval(now: number): boolean {
		return this.isIntervalOpen && now - this.heardAt >= askAfterIntervals * this.intervalMs;
	}

	/** Without an answer the guess stands. A heartbeat that came meanwhile knows better. */
	settleInterval(seconds: number | undefined): void {
		if (this.isIntervalOpen && seconds) this.intervalMs = seconds * 1000;
		this.isIntervalOpen = false;
	}

	isOverdue(now: number): boolean {
		return this.#missedIntervals(now) >= offlineAfterIntervals;
	}

	/** When the passing of time alone next calls for a new judgement, or for its interval. */
	get dueAt(): number {
		if (this.isIntervalOpen) return this.heardAt + askAfterIntervals * this.intervalMs;
		if (this.liveness === 'online') return this.heardAt + lateAfterIntervals * this.intervalMs;
		return this.liveness === 'late' ? this.heardAt + offlineAfterIntervals * this.intervalMs : Number.POSITIVE_INFINITY;
	}

	judge(now: number): Liveness {
		if (this.isInDoubt) return 'unknown';
		if (this.isGone || this.isOverdue(now)) return 'offline';
		return this.#missedIntervals(now) >= lateAfterIntervals ? 'late' : 'online';
	}

	#missedIntervals(now: number): number {
		return this.isIntervalOpen ? 0 : (now - this.heardAt) / this.intervalMs;
	}
}
