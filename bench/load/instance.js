import {generateKeyPairSync, randomBytes, randomInt, sign} from 'node:crypto';
import {headers} from '@nats-io/transport-node';
import {encodeKey} from '../../source/library/identity/nkey-codec.ts';
import {registrationMetadata} from '../../source/library/identity/registration.ts';
import {senderHeaderName, signSender, timestamp} from '../../source/library/identity/sender-header.ts';
import {formatAddress, protocolVersion, subjectFor} from '../../source/library/protocol/subjects.ts';
import {defaultStuckAfterMs, encodeWorkload} from '../../source/library/protocol/workload.ts';

export const heartbeatSeconds = 30;

export function newIdentity() {
	const {publicKey, privateKey} = generateKeyPairSync('ed25519', {publicKeyEncoding: {format: 'jwk'}});
	const user = encodeKey('user', Buffer.from(publicKey.x, 'base64url'));
	return {account: '$G', signer: {user, sign: input => sign(null, input, privateKey)}};
}

const sender = newIdentity().signer.user;

/** One prompt runs, and the rest are queued behind it. */
function workloadOf(ids) {
	const calls = ids.map((id, place) => ({
		id,
		from: sender,
		state: place === 0 ? 'running' : 'queued',
		ageMs: 60_000 - place * 1000,
		silentMs: place === 0 ? 2000 : undefined,
	}));
	const running = Math.min(1, ids.length);
	const counts = {running, waiting: 0, queued: ids.length - running, failuresInARow: 0};
	const ages = {oldestMs: calls[0]?.ageMs, longestSilentMs: calls[0]?.silentMs};
	return encodeWorkload({...counts, ...ages, stuckAfterMs: defaultStuckAfterMs, calls});
}

/** What one running agent would say on the bus, without a connection or a service of its own. */
export class Instance {
	id = randomBytes(11).toString('hex');
	#started = new Date().toISOString();
	#requests = 0;
	#errors = 0;
	#workload = workloadOf([]);
	/** A few fail most of the time, and the rest seldom. */
	errorShare = Math.random() ** 20;

	constructor(parts, identity) {
		const {agent, owner, name} = parts;
		Object.assign(this, {parts, identity, address: formatAddress(parts), promptSubject: subjectFor('prompt', parts)});
		const proof = identity && registrationMetadata(identity, {agent, owner, promptSubject: this.promptSubject});
		const metadata = {agent, owner, session: name, protocol_version: protocolVersion, ...proof};
		this.service = {name: 'agents', id: this.id, version: '1.0.0', metadata};

		const endpoint = verb => ({name: verb, subject: subjectFor(verb, parts), queue_group: 'agents'});
		const limits = {max_payload: '1MB', attachments_ok: 'true', min_sender_trust: 'any'};
		// Encoded ahead of time: a real fleet answers in parallel, so its encoding is no part of the wait.
		this.info = Buffer.from(
			JSON.stringify({
				type: 'io.nats.micro.v1.info_response',
				...this.service,
				description: `A simulated ${agent} agent that works on ${name} for ${owner}`,
				endpoints: [{...endpoint('prompt'), metadata: limits}, endpoint('status')],
			}),
		);
	}

	takePrompts(count) {
		this.#workload = workloadOf(Array.from({length: count}, () => randomBytes(6).toString('hex')));
	}

	get ping() {
		return JSON.stringify({type: 'io.nats.micro.v1.ping_response', ...this.service});
	}

	/** Every reading finds new requests, so that the order of a sorted fleet keeps changing. */
	get stats() {
		const added = randomInt(1, 200);
		this.#requests += added;
		this.#errors += Math.round(added * this.errorShare * (0.5 + Math.random() / 2));
		const prompt = {
			name: 'prompt',
			subject: this.promptSubject,
			num_requests: this.#requests,
			num_errors: this.#errors,
			last_error: this.#errors > 0 ? 'error 500' : '',
			average_processing_time: randomInt(1e6, 2e10),
			data: this.#workload,
		};
		const endpoints = [prompt, {name: 'status', subject: subjectFor('status', this.parts), num_requests: 0}];
		return JSON.stringify({
			type: 'io.nats.micro.v1.stats_response',
			...this.service,
			started: this.#started,
			endpoints,
		});
	}

	status(ts = timestamp()) {
		const {agent, owner, name: session} = this.parts;
		return Buffer.from(JSON.stringify({agent, owner, session, instance_id: this.id, ts, interval_s: heartbeatSeconds}));
	}

	beat(nc) {
		const [sub, ts] = [subjectFor('hb', this.parts), timestamp()];
		const payload = this.status(ts);
		const signed = this.identity && headers();
		signed?.set(senderHeaderName, signSender(this.identity, {sub, payload, ts}));
		nc.publish(sub, payload, {headers: signed});
	}
}
