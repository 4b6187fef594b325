import type {NatsConnection} from '@nats-io/transport-node';
import {listen, type Message} from '../connection/messages.js';
import type {Agent} from '../protocol/agent.js';
import {isVisitor} from '../protocol/extensions.js';
import {Failure} from '../protocol/failure.js';
import {decodeHeartbeat} from '../protocol/heartbeat.js';
import {heartbeatSubjects, isPrefix, oldHeartbeatSubjects} from '../protocol/subjects.js';
import type {HeardBeat} from './beat-verifier.js';

type Hooks = {
	onBeat(heard: HeardBeat): void;
	/** `isOld` means that only the agents on protocol 0.2 cannot be heard. */
	onDenied(failure: Failure, isOld: boolean): void;
};

/** Hears heartbeats (§8), and reports them unchecked, with the subject that their agent used. */
export class BeatListener {
	readonly #prefix: string;
	readonly #stops = new Map<string, () => void>();

	constructor(
		private readonly nc: NatsConnection,
		prefix: string | undefined,
		private readonly hooks: Hooks,
	) {
		if (prefix && !isPrefix(prefix)) {
			throw new Failure('invalid', 'A heartbeat prefix is a plain subject, such as "partner", with no dot at its end.');
		}

		this.#prefix = prefix ? `${prefix}.` : '';
	}

	start(): void {
		this.#listenTo(heartbeatSubjects);
	}

	/** An agent on protocol 0.2 beats elsewhere (§11), where we listen only once there is one. */
	include({metadata}: Agent): void {
		if (metadata.protocol_version?.startsWith('0.2')) this.#listenTo(oldHeartbeatSubjects);
	}

	stop(): void {
		for (const stop of this.#stops.values()) stop();
	}

	#listenTo(subjects: string): void {
		if (this.#stops.has(subjects)) return;
		const onDenied = (failure: Failure): void => this.hooks.onDenied(failure, subjects === oldHeartbeatSubjects);
		this.#stops.set(
			subjects,
			listen(this.nc, this.#prefix + subjects, message => this.#onMessage(message), onDenied),
		);
	}

	#onMessage(received: Message): void {
		const beat = decodeHeartbeat(received.data);
		const message = this.#prefix ? {...received, subject: received.subject.slice(this.#prefix.length)} : received;
		if (beat && !isVisitor(beat.extras))
			this.hooks.onBeat({beat, message, at: performance.now(), wallTime: Date.now()});
	}
}
