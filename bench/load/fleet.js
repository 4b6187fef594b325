import {randomInt} from 'node:crypto';
import {serviceSubject, subjectFor} from '../../source/library/protocol/subjects.ts';
import {heartbeatSeconds, Instance, newIdentity} from './instance.js';

const kinds = ['coder', 'reviewer', 'planner', 'tester', 'deployer'];
/** Sorts before the others, so that its row is on screen. */
const targetParts = {agent: 'author', owner: 'bench', name: 'a'};
const beatTickMs = 5;
/** Every tenth agent is busy, with this many prompts. */
const promptsEach = 5;

// Scrambled, since replies that arrive in order would make the console's sorting free.
const partsOf = serial => ({
	agent: kinds[serial % kinds.length],
	owner: `team${serial % 97}`,
	name: `job-${(Math.imul(serial, 2654435761) >>> 0).toString(36)}`,
});

/** Many agents on one connection: their discovery replies, statistics, pings and heartbeats. */
export class Fleet {
	#instances = [];
	#byId = new Map();
	#serial = 0;

	constructor(nc, {size, isSigned}) {
		this.nc = nc;
		this.isSigned = isSigned;
		for (let slot = 0; slot < size; slot++) this.#place(slot, slot < size - 1 ? partsOf(++this.#serial) : targetParts);
		// Last to answer, which is the worst case for whoever waits for it.
		this.target = this.#instances.at(-1);
		// The measures know its row by the mark of a healthy agent.
		this.target.errorShare = 0;

		this.#answer('INFO', ({info}) => info);
		this.#answer('PING', ({ping}) => ping);
		this.#answer('STATS', ({stats}) => stats);
		// Only the target is ever asked, since the rest beat in time.
		nc.subscribe(subjectFor('status', targetParts), {callback: (_, message) => message.respond(this.target.status())});
		this.#beatEvenly();
	}

	/** As real agents do, for the one command that asks them all. */
	answerStatus() {
		const bySubject = new Map(this.#instances.map(each => [subjectFor('status', each.parts), each]));
		bySubject.delete(subjectFor('status', targetParts));
		this.nc.subscribe('agents.status.>', {
			callback(_, message) {
				const instance = bySubject.get(message.subject);
				if (instance) message.respond(instance.status());
			},
		});
		return this.nc.flush();
	}

	/** Each second, some agents restart under a new id, and some give way to one at a new address. */
	churn({restarts, newAddresses}) {
		setInterval(() => {
			for (let index = 0; index < restarts + newAddresses; index++) {
				const slot = randomInt(this.#instances.length - 1);
				const {id, parts, identity} = this.#instances[slot];
				this.#byId.delete(id);
				if (index < restarts) this.#place(slot, parts, identity);
				else this.#place(slot, partsOf(++this.#serial));
				this.#instances[slot].beat(this.nc);
			}
		}, 1000);
	}

	#place(slot, parts, identity = this.isSigned ? newIdentity() : undefined) {
		const instance = new Instance(parts, identity);
		if (slot % 10 === 0 && parts !== targetParts) instance.takePrompts(promptsEach);
		this.#instances[slot] = instance;
		this.#byId.set(instance.id, instance);
	}

	#answer(verb, replyOf) {
		this.nc.subscribe(serviceSubject(verb), {
			callback: (_, message) => {
				for (const instance of this.#instances) message.respond(replyOf(instance));
			},
		});
		this.nc.subscribe(serviceSubject(verb, '*'), {
			callback: (_, message) => {
				const instance = this.#byId.get(message.subject.split('.').at(-1));
				if (instance) message.respond(replyOf(instance));
			},
		});
	}

	#beatEvenly() {
		const startedAt = performance.now();
		const {length} = this.#instances;
		let sent = 0;
		setInterval(() => {
			const due = ((performance.now() - startedAt) * length) / (heartbeatSeconds * 1000);
			while (sent < due) this.#instances[sent++ % length].beat(this.nc);
		}, beatTickMs);
	}
}
