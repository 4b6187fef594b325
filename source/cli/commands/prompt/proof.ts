import {hasStandardSubject} from '../../../core/bus/filter.js';
import type {Call} from '../../../core/calls/call.js';
import {isPerson} from '../../../core/fleet/person.js';
import {safeLine} from '../../../core/text/safe.js';
import type {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import type {Agent} from '../../../library/protocol/agent.js';
import {Failure} from '../../../library/protocol/failure.js';
import type {ReplyOptions} from '../../arguments/reply-flags.js';

/** A reply that may be right, and that nobody trusted has signed. */
export class Unproven extends Failure {
	constructor(why: string) {
		super('agent', `The reply proves nothing: ${why}. To accept whoever answers, add --unverified.`);
	}
}

/** The keys that are trusted for the agent that a target led to. */
function keysForTarget(trusted: TrustedKeys, agent: Agent): string[] {
	// The address in a record is its own word, and must not bring another person's keys to the subject that was named.
	const keys = hasStandardSubject(agent) ? trusted.keysFor(agent.address) : [];
	if (keys.length > 0) return keys;
	const name = safeLine(isPerson(agent) ? agent.owner : agent.address);
	throw new Failure(
		'invalid',
		`--expect needs proof of who answered, and no key is trusted for ${safeLine(agent.address)}.
Get the public key from its owner, and run: agent-console trust ${name} <key>
Or name a key with --from, or accept whoever answers with --unverified.`,
	);
}

/** What `--expect` demands of a reply, besides its text. */
export class Proof {
	readonly #named: readonly string[];

	constructor(private readonly options: Pick<ReplyOptions, 'needsProof' | 'from' | 'trusted'>) {
		if (options.needsProof) options.trusted.load();
		this.#named = options.from.flatMap(who => options.trusted.keysOf(who, '--from'));
	}

	/** Throws if no reply of this agent's could pass. Gives the check for its call. */
	about(agent: Agent, target?: string): (call: Call) => void {
		const {needsProof, trusted} = this.options;
		if (!needsProof) return () => {};
		// A key may sign for several agents, and a forged record could lead to another of them.
		if (target !== undefined && target !== agent.prompt?.subject && !hasStandardSubject(agent)) {
			const problem = `${safeLine(agent.address)} is not on its standard subject, so its address proves nothing.`;
			throw new Failure('invalid', `${problem} Give the subject as the target, and the key with --from.`);
		}

		const keys = this.#named.length > 0 ? this.#named : keysForTarget(trusted, agent);
		return ({receipt}) => {
			if (!receipt) throw new Unproven('it came with no valid receipt');
			const {by} = receipt.claims;
			if (!keys.includes(by)) throw new Unproven(`${trusted.describe(by)} signed it, and that key is not trusted here`);
		};
	}
}
