import type {NatsConnection} from '@nats-io/transport-node';
import {maxPayloadOf} from '../connection/delivery.js';
import {toNatsHeaders} from '../connection/messages.js';
import {ConnectionState} from '../connection/state.js';
import type {BoundIdentity} from '../identity/agent-id.js';
import {headerBlockBytes, senderHeaderName, signHeartbeat, signSender, timestamp} from '../identity/sender-header.js';
import {attempt} from '../protocol/failure.js';
import {heartbeatFields, maxHeartbeatBytes} from '../protocol/heartbeat.js';
import {isObject, type JsonObject, toBytes} from '../protocol/json.js';

type Options = {
	readonly nc: NatsConnection;
	readonly subject: string;
	readonly fields: {agent: string; owner: string; session?: string; instance_id: string; interval_s: number};
	readonly identity?: BoundIdentity;
	readonly extras?: () => Readonly<JsonObject>;
	readonly onError: (error: unknown) => void;
};

/** One instance's heartbeats (§8): on a timer, and at once after a reconnect. */
export class Heartbeats {
	readonly #timer: NodeJS.Timeout;
	readonly #unwatch: () => void;
	readonly #headerBytes: number;

	constructor(private readonly options: Options) {
		const {identity, subject: sub} = options;
		// Signing once now also makes an identity that cannot sign fail the start, and not every beat.
		this.#headerBytes = identity ? headerBlockBytes(signSender(identity, {sub, payload: new Uint8Array()})) : 0;
		this.#timer = setInterval(() => this.beat(), options.fields.interval_s * 1000);
		this.#unwatch = ConnectionState.of(options.nc).on(({type}) => type === 'up' && this.beat());
	}

	stop(): void {
		clearInterval(this.#timer);
		this.#unwatch();
	}

	beat(): void {
		const {nc, subject, identity, onError} = this.options;
		if (!ConnectionState.of(nc).canSend) return;
		try {
			const payload = this.payload();
			const value = identity && signHeartbeat(identity, subject, payload);
			nc.publish(subject, payload, {headers: value ? toNatsHeaders({[senderHeaderName]: value}) : undefined});
		} catch (error) {
			onError(error);
		}
	}

	/** Bad extras cost the extras, never the beat. */
	payload(): Uint8Array {
		const fields = {...this.options.fields, ts: timestamp()};
		return attempt(() => this.#withExtras(fields), this.options.onError) ?? toBytes(JSON.stringify(fields));
	}

	#withExtras(fields: JsonObject): Uint8Array {
		const {nc, extras: read} = this.options;
		const extras: unknown = read?.() ?? {};
		if (extras instanceof Promise) extras.catch(this.options.onError);
		if (!isObject(extras) || extras instanceof Promise) throw new Error('heartbeatExtras must return a plain object.');
		const reserved = heartbeatFields.find(name => Object.hasOwn(extras, name));
		if (reserved) throw new Error(`heartbeatExtras may not set ${reserved}.`);

		const payload = toBytes(
			JSON.stringify({...fields, ...extras}, (name, value: unknown) => {
				// JSON.stringify would drop or change these silently, and a toJSON function would replace the beat.
				const isLossy = ['function', 'symbol'].includes(typeof value) || typeof extras.toJSON === 'function';
				if (isLossy || (typeof value === 'number' && !Number.isFinite(value))) {
					throw new Error(`heartbeatExtras cannot be serialised at "${name}".`);
				}

				return value;
			}),
		);
		const limit = Math.min(maxHeartbeatBytes, maxPayloadOf(nc) - this.#headerBytes);
		if (read && payload.length > limit) throw new Error(`heartbeatExtras make the beat larger than ${limit} bytes.`);
		return payload;
	}
}
