import {isDeepStrictEqual} from 'node:util';
import type {NatsConnection} from '@nats-io/transport-node';
import {mismatchOf, openReceipt, type Receipt} from '../identity/receipt.js';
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

/** Holds what a caller received against the agent's own account of it, in a closing checkpoint or a receipt. */
export class ReplyCheck {
	readonly digest = new ReplyDigest();
	#isPromised = false;
	#checkpoint?: JsonObject;
	#receipt?: {readonly envelope: unknown};
	/** For each question, every answer that the agent may have got. Null stands for none. */
	readonly #answers: Set<string | null>[] = [];

	constructor(
		private readonly request: SentRequest,
		private readonly subject: string,
	) {}

	/** Whether a checkpoint has come or was promised, so that it will settle if the reply is whole. */
	get hasAccount(): boolean {
		return this.#isPromised || this.#checkpoint !== undefined;
	}

	/** Notes a chunk. Returns false for a mid-reply checkpoint, as older hosts send, that differs from the text so far. */
	take(chunk: Chunk): boolean {
		if (chunk.type === 'response') this.digest.add(chunk.text, chunk.attachments);
		else if (chunk.type === 'update' && chunk.update.kind === 'steer') this.ask(steerMark, sha256(chunk.update.text));
		else if (chunk.type === 'receipt') this.#receipt = chunk;
		else if (chunk.type === 'status' || chunk.type === 'control') this.#isPromised ||= chunk.isPromise === true;
		else if (chunk.type === 'checkpoint') {
			if (chunk.data.last !== true) return chunk.data.reply === this.digest.hashes.reply;
			this.#checkpoint = chunk.data;
		}

		return true;
	}

	/** Adds a question. The result records each answer that we send, to compare with the one that the agent claims. */
	ask(prompt: string, earlierAnswer: string | null = null) {
		const answers = new Set<string | null>([earlierAnswer]);
		this.digest.ask(prompt);
		this.#answers.push(answers);
		return {
			/** Call it before sending, since the reply can end before the server has confirmed the answer. */
			trying: (text: string): void => void answers.add(sha256(text)),
			sent: (): void => void answers.delete(null),
		};
	}

	/** Call it once the stream has ended, with the code of its error or null. */
	judge(error: number | null): Finding {
		const isWhole = this.hasAccount ? this.#matchesCheckpoint(error) : undefined;
		if (!this.#receipt || (this.#checkpoint && !isWhole)) return {isWhole};
		let receipt: Receipt;
		try {
			receipt = openReceipt(this.#receipt.envelope);
		} catch {
			return {isWhole, hasBadReceipt: true};
		}

		return this.#matchesReceipt(receipt, error) ? {isWhole: true, receipt} : {isWhole: false};
	}

	#matchesCheckpoint(error: number | null): boolean {
		const claimed = this.#checkpoint;
		const {reply, files, questions} = this.digest.hashes;
		if (claimed?.reply !== reply || claimed.error !== error) return false;
		if (claimed.lists !== undefined) return claimed.lists === hashLists(files, questions);
		return (
			hasFields(claimed.files, files) && hasFields(claimed.questions, this.#withAnswers(questions, claimed.questions))
		);
	}

	#matchesReceipt({claims}: Receipt, error: number | null): boolean {
		const {digest: request, from = null, asksForDecision} = this.request;
		const {hashes} = this.digest;
		const questions = this.#withAnswers(hashes.questions, claims.questions);
		const field = mismatchOf(claims, {...hashes, questions, subject: this.subject, from, request, error});
		return field === undefined && (claims.decision === null || asksForDecision === true);
	}

	/** Our questions, each with the answer that the agent claims if it is one that we may have sent. */
	#withAnswers(questions: readonly QuestionHash[], claimed: unknown): QuestionHash[] {
		return questions.map(({prompt}, index) => {
			const answer = (Array.isArray(claimed) && claimed[index]?.answer) || null;
			return {prompt, answer: this.#answers[index]?.has(answer) ? answer : 'another'};
		});
	}
}

/** Whether a list from the wire holds exactly these items. Fields that we do not know are ignored. */
const hasFields = (claimed: unknown, items: readonly object[]): boolean =>
	Array.isArray(claimed) &&
	claimed.length === items.length &&
	claimed.every((each, index) => isObject(each) && isDeepStrictEqual({...each, ...items[index]}, each));
