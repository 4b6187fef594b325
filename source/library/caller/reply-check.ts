import {isDeepStrictEqual} from 'node:util';
import type {NatsConnection} from '@nats-io/transport-node';
import {mismatchOf, type Receipt, validReceipt} from '../identity/receipt.js';
import {type QuestionHash, ReplyDigest, sha256, steerMark} from '../identity/reply-digest.js';
import type {Agent} from '../protocol/agent.js';
import {hashLists} from '../protocol/checkpoint.js';
import type {Chunk} from '../protocol/chunks.js';
import {isObject, type JsonObject} from '../protocol/json.js';
import {discover} from './discover.js';
import type {SentRequest} from './request.js';
import type {Tracker} from './tracker.js';

const hasCheckpoints = ({prompt}: Agent): boolean => prompt?.extensions.includes('checkpoint') === true;

/** Whether every instance that is known to share this agent's prompts advertises the checkpoint. */
export const promisesCheckpoint = (agent: Agent, tracker?: Tracker): boolean =>
	hasCheckpoints(agent) &&
	(tracker?.at(agent.address) ?? []).every(peer => peer.liveness === 'offline' || hasCheckpoints(peer.agent));

/** Asks the bus whether another kind of host shares the address, since a prompt can go out before all are known. */
export async function hasPeerWithoutCheckpoint(nc: NatsConnection, {address}: Agent): Promise<boolean> {
	const agents = await discover(nc).catch(() => []);
	return agents.some(peer => peer.address === address && !hasCheckpoints(peer));
}

export type Finding = {
	/** Unset if the agent gave no account of its reply and promised none. */
	readonly isWhole?: boolean;
	readonly receipt?: Receipt;
	/** A receipt came that is malformed or badly signed, and so says nothing either way. */
	readonly hasBadReceipt?: boolean;
};

/** Records each answer that we send to a question, to compare with the one that the agent claims. */
export type AnswerNotes = {
	/** Call it before sending, since the reply can end before the server has confirmed the answer. */
	trying(hash: string): void;
	sent(): void;
};

/** `answers` has every answer that the agent may have got. Null stands for none. */
type Heard = {readonly prompt: string; readonly answers: Set<string | null>; readonly number?: number};

/** Holds what a caller received against the agent's own account of it, in a closing checkpoint or a receipt. */
export class ReplyCheck {
	readonly #digest = new ReplyDigest();
	#isPromised = false;
	#checkpoint?: JsonObject;
	#receipt?: {readonly envelope: unknown};
	readonly #questions: Heard[] = [];

	constructor(
		private readonly request: SentRequest,
		private readonly subject: string,
	) {}

	/** Whether a checkpoint has come or was promised, so that it will settle if the reply is whole. */
	get hasAccount(): boolean {
		return this.#isPromised || this.#checkpoint !== undefined;
	}

	take(chunk: Chunk): void {
		if (chunk.type === 'response') this.#digest.add(chunk.text, chunk.attachments);
		else if (chunk.type === 'update' && chunk.update.kind === 'steer') this.ask(steerMark, sha256(chunk.update.text));
		else if (chunk.type === 'receipt') this.#receipt = chunk;
		else if (chunk.type === 'status' || chunk.type === 'control') this.#isPromised ||= chunk.isPromise === true;
		else if (chunk.type === 'checkpoint') this.#checkpoint = chunk.data;
	}

	ask(prompt: string, earlierAnswer: string | null = null, number?: number): AnswerNotes {
		const answers = new Set<string | null>([earlierAnswer]);
		this.#questions.push({prompt: sha256(prompt), answers, number});
		return {trying: hash => void answers.add(hash), sent: () => void answers.delete(null)};
	}

	/** Call it once the stream has ended, with the code of its error or null. */
	judge(error: number | null): Finding {
		const isWhole = this.hasAccount ? this.#matchesCheckpoint(error) : undefined;
		if (!this.#receipt || (this.#checkpoint && !isWhole)) return {isWhole};
		const receipt = validReceipt(this.#receipt.envelope);
		if (!receipt) return {isWhole, hasBadReceipt: true};
		return this.#matchesReceipt(receipt, error) ? {isWhole: true, receipt} : {isWhole: false};
	}

	#matchesCheckpoint(error: number | null): boolean {
		const claimed = this.#checkpoint;
		const {reply, files} = this.#digest.hashes;
		const questions = this.#withAnswers(claimed?.questions);
		if (claimed?.reply !== reply || claimed.error !== error) return false;
		if (claimed.lists !== undefined) return claimed.lists === hashLists(files, questions);
		return hasFields(claimed.files, files) && hasFields(claimed.questions, questions);
	}

	#matchesReceipt({claims}: Receipt, error: number | null): boolean {
		const {digest: request, from = null, asksForDecision} = this.request;
		const {hashes} = this.#digest;
		const questions = this.#withAnswers(claims.questions);
		const field = mismatchOf(claims, {...hashes, questions, subject: this.subject, from, request, error});
		return field === undefined && (claims.decision === null || asksForDecision === true);
	}

	/** Our questions, each with the answer that the agent claims if it is one that we may have sent. */
	#withAnswers(claimed: unknown): QuestionHash[] {
		return inOrderAsked(this.#questions).map(({prompt, answers}, index) => {
			const answer = (Array.isArray(claimed) && claimed[index]?.answer) || null;
			return {prompt, answer: answers.has(answer) ? answer : 'another'};
		});
	}
}

/** A question that was lost and sent again arrives after later ones, and its number says where it belongs. */
function inOrderAsked(questions: readonly Heard[]): Heard[] {
	const ordered = questions.filter(({number}) => number === undefined);
	const numbered = questions.filter(({number}) => number !== undefined);
	for (const question of numbered.sort((a, b) => Number(a.number) - Number(b.number)))
		ordered.splice(Number(question.number), 0, question);
	return ordered;
}

/** Whether a list from the wire holds exactly these items. Fields that we do not know are ignored. */
const hasFields = (claimed: unknown, items: readonly object[]): boolean =>
	Array.isArray(claimed) &&
	claimed.length === items.length &&
	claimed.every((each, index) => isObject(each) && isDeepStrictEqual({...each, ...items[index]}, each));
