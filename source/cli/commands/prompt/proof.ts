import {whyNotCounted} from '../../../core/approvals/wording.js';
import {hasStandardSubject} from '../../../core/bus/filter.js';
import type {Call} from '../../../core/calls/call.js';
import {isPerson} from '../../../core/fleet/person.js';
import {safeLine} from '../../../core/text/safe.js';
import {judgeReply} from '../../../library/approvals/judge.js';
import type {KeyList} from '../../../library/approvals/key-list.js';
import {checkPolicy, type Policy} from '../../../library/approvals/policy.js';
import type {Agent} from '../../../library/protocol/agent.js';
import {Failure} from '../../../library/protocol/failure.js';
import type {ReplyOptions} from '../../arguments/reply-flags.js';
import {policyLabels} from '../../arguments/trust-flags.js';

/** A reply that may be right, and that nobody trusted has signed. */
export class Unproven extends Failure {
	constructor(why: string, remedy = 'To accept whoever answers, use --unverified, without --from.') {
		super('agent', `The reply proves nothing: ${why}. ${remedy}`);
	}
}

/** With no --from, the reply must be signed by a key that is trusted for the agent's own address. */
function policyForTarget(keys: KeyList, agent: Agent): Policy {
	if (hasStandardSubject(agent) && keys.keysOf(agent.address).length > 0) return {from: [agent.address]};
	const name = safeLine(isPerson(agent) ? agent.owner : agent.address);
	throw new Failure(
		'invalid',
		`--expect needs proof of who answered, and no key is trusted for ${safeLine(agent.address)}.
Get the public key from its owner, and run: agent-console trust ${name} <key>
Or name a key with --from, or accept whoever answers with --unverified.`,
	);
}

/** What `--expect` demands of a reply's signature. */
export class Proof {
	/** Throws if the flags name a policy that no single reply could meet. */
	constructor(private readonly options: Pick<ReplyOptions, 'needsProof' | 'policy' | 'trusted' | 'askingKey'>) {
		const {needsProof, policy, trusted} = options;
		if (!needsProof) return;
		const keys = trusted.load();
		if (!policy) return;
		const {need, groups = []} = checkPolicy(policy, keys, policyLabels);
		if (need === 1) return;
		// --need cannot lower the number that a group requires, so the advice differs for a group.
		const anyOne = groups.some(({name}) => name) ? 'name them in place of a group, with --need 1' : 'use --need 1';
		throw new Failure(
			'invalid',
			`--from asks for ${need} people, and a reply has one signer. If any one of them will do, ${anyOne}. To ask several, use: agent-console confirm`,
		);
	}

	/** Throws if no reply of this agent's could pass. Gives the check for its call. */
	about(agent: Agent, target?: string): (call: Call) => void {
		const {needsProof, trusted, askingKey} = this.options;
		if (!needsProof) return () => {};
		// A key may sign for several agents, and a forged record could lead to another of them.
		if (target !== undefined && target !== agent.prompt?.subject && !hasStandardSubject(agent)) {
			const problem = `${safeLine(agent.address)} is not on its standard subject, so its address proves nothing.`;
			throw new Failure('invalid', `${problem} Give the subject as the target, and the key with --from.`);
		}

		const policy = this.options.policy ?? policyForTarget(trusted.load(), agent);
		return ({receipt}) => {
			if (!receipt) throw new Unproven('it came with no valid receipt');
			const keys = trusted.load();
			const standing = judgeReply(receipt.claims, {policy, keys, askingKey});
			if (standing === 'counts') return;
			const isProgram = standing === 'wrong address' && !isPerson(agent);
			throw new Unproven(
				`${keys.describe(receipt.claims.by)} signed it, and ${whyNotCounted[standing]}`,
				isProgram
					? `A program is trusted by its address: agent-console trust ${safeLine(agent.address)} <key>`
					: undefined,
			);
		};
	}
}
