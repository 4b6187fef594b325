import {hasStandardSubject, searchText} from '../../core/bus/filter.js';
import type {Figures, Summary} from '../../core/fleet/figures.js';
import {isTooLong} from '../../core/fleet/load.js';
import {isPerson} from '../../core/fleet/person.js';
import {isLive, isRunning} from '../../core/fleet/running.js';
import {safeLine} from '../../core/text/safe.js';
import type {Instance, Liveness} from '../../library/caller/instance.js';
import type {Trust} from '../../library/identity/registration.js';
import {type Agent, speaksOurVersion} from '../../library/protocol/agent.js';
import type {Conversation} from './conversation.js';

export const livenessOrder: readonly Liveness[] = ['online', 'late', 'unknown', 'offline'];
/** This many errors in a row, seen for ourselves, mark an agent whatever it counts. */
const failingTurns = 3;
const trustOrder: readonly Trust[] = ['verified', 'claimed', 'unsigned'];
/** A key may have to wait for this many signature checks. A larger pool is left to the tracker. */
const maxChecksAtOnce = 20;

function rankOf(instance: Instance): number {
	const proof = trustOrder.indexOf(instance.isTrustKnown ? instance.trust : 'claimed');
	return (hasStandardSubject(instance.agent) ? 0 : 12) + livenessOrder.indexOf(instance.liveness) * 3 + proof;
}

type Warning = 'keys differ' | 'key changed' | 'subjects differ';

const keyOf = ({agent}: Instance): string => agent.metadata.user_nkey ?? '';

const subjectOf = ({agent}: Instance): string | undefined => agent.prompt?.subject;

const differ = (instances: readonly Instance[], pick: (instance: Instance) => unknown): boolean =>
	instances.some(each => pick(each) !== pick(instances[0] ?? each));

/** Orders `worker-2` before `worker-10` by plain comparison, which is many times faster than a collator. */
export const sortKey = (text: string): string => text.toLowerCase().replace(/\d+/g, digits => digits.padStart(12, '0'));

/** One address: what its instances add up to, and the conversation with it. */
export class FleetRow {
	readonly label: string;
	nameKey: string;
	instances: readonly Instance[] = [];
	/** The instance that stands for the row: on the standard subject, then the liveliest, then the best proved. */
	lead?: Instance;
	liveness: Liveness = 'unknown';
	/** How many instances a prompt could reach. */
	copies = 0;
	warning?: Warning;
	conversation?: Conversation;
	/** Missing until an instance has answered for its statistics. */
	figures?: Figures;
	summary?: Summary;
	isPinned = false;
	/** Its value in the fleet's order, kept so that a sort computes nothing. */
	orderKey?: string | number;
	/** Whether the log of arrivals and departures last had this agent as present. */
	wasPresent?: boolean;
	/** The instances that a prompt could reach, or all of them if there is none. */
	#counted: readonly Instance[] = [];
	#searchText?: string;
	#firstKey?: string;
	#hasKeyChanged = false;
	#wasShared = false;

	constructor(readonly address: string) {
		this.label = safeLine(address);
		this.nameKey = sortKey(this.label);
	}

	get searchText(): string {
		this.#searchText ??= this.lead ? searchText(this.lead.agent) : this.address.toLowerCase();
		return this.#searchText;
	}

	get agent(): Agent | undefined {
		const named = this.conversation?.subject;
		return (named === undefined ? this.lead : this.instances.find(each => subjectOf(each) === named))?.agent;
	}

	/** The weakest among the instances. Missing if there is none, and while a large pool is being checked. */
	get trust(): Trust | undefined {
		if (this.#counted.filter(each => !each.isTrustKnown).length > maxChecksAtOnce) return undefined;
		return trustOrder.findLast(trust => this.#counted.some(each => each.trust === trust));
	}

	/** Set for an agent on another protocol version. */
	get foreignVersion(): string | undefined {
		const metadata = this.agent?.metadata;
		return metadata && !speaksOurVersion(metadata) ? safeLine(metadata.protocol_version ?? '?', 12) : undefined;
	}

	get isFailing(): boolean {
		if (!isRunning(this) || (this.lead && isPerson(this.lead.agent))) return false;
		if (this.summary?.isFailing) return true;
		const latest = this.conversation?.transcript.turns.slice(-failingTurns);
		return latest?.length === failingTurns && latest.every(({live, ending}) => live && ending?.outcome === 'error');
	}

	/** A host that reports its prompts knows best, since a silent one may be queued or waiting. Of others, we judge our own. */
	get isStuck(): boolean {
		const {summary, conversation, lead} = this;
		if (summary?.load) return summary.load.isStuck;
		return Boolean(conversation && lead && isTooLong(conversation.silentMs, lead.agent));
	}

	get isMissing(): boolean {
		return this.isPinned && this.liveness === 'offline';
	}

	get needsPerson(): boolean {
		const {conversation} = this;
		if (this.liveness === 'offline' || this.isStuck || this.isFailing) return true;
		return Boolean(conversation && (conversation.isUnread || conversation.hasFailed || conversation.cards.length));
	}

	/** `whenAbsent` is the liveness of an address with no instance, such as one known only from history. */
	update(instances: readonly Instance[], whenAbsent: Liveness): void {
		this.instances = instances.toSorted((a, b) => rankOf(a) - rankOf(b));
		const [lead] = this.instances;
		if (lead && lead !== this.lead) this.#searchText = undefined;
		this.lead = lead;
		this.liveness = lead?.liveness ?? whenAbsent;
		this.figures?.tidy(instances);
		this.summary = this.figures?.summarise(instances);

		const live = instances.filter(isLive);
		this.#counted = live.length > 0 ? live : instances;
		this.copies = live.length;
		this.warning = this.#warningOf(live);
	}

	#warningOf(live: readonly Instance[]): Warning | undefined {
		const {lead} = this;
		if (!lead) return this.#hasKeyChanged ? 'key changed' : undefined;
		const keysDiffer = differ(this.#counted, keyOf);
		this.#firstKey ??= keyOf(lead);
		this.#hasKeyChanged ||= !this.#counted.some(each => keyOf(each) === this.#firstKey);
		// People share a queue on purpose, each with a key of their own.
		this.#wasShared ||= keysDiffer && isPerson(lead.agent) && this.trust === 'verified';
		if (this.#wasShared && this.trust === 'verified') return undefined;
		if (keysDiffer) return 'keys differ';
		if (this.#hasKeyChanged) return 'key changed';
		return differ(live, subjectOf) ? 'subjects differ' : undefined;
	}
}
