import {createHash} from 'node:crypto';
import type {Attachment} from '../protocol/envelope.js';

export const sha256 = (content: string | Uint8Array): string => createHash('sha256').update(content).digest('hex');

/** A steer counts among a reply's questions, as the answer to this one. */
export const steerMark = '';

export type FileHash = {readonly filename: string; readonly sha256: string};
export type QuestionHash = {readonly prompt: string; readonly answer: string | null};

/** What a receipt says of a reply. Every text is given by its SHA-256, in lowercase hex. */
export type ReplyHashes = {
	readonly reply: string;
	readonly files: readonly FileHash[];
	readonly questions: readonly QuestionHash[];
};

export const hashFile = ({filename, content}: Attachment): FileHash => ({filename, sha256: sha256(content)});

/** Hashes a reply as it passes, and keeps none of its text. */
export class ReplyDigest {
	#hash = createHash('sha256');
	/** Half a character, which cannot be encoded until the next chunk. */
	#held = '';
	#files: FileHash[] = [];
	#questions: {readonly prompt: string; answer: string | null}[] = [];

	get hashes(): ReplyHashes {
		const questions = this.#questions.map(question => ({...question}));
		return {reply: this.#hash.copy().update(this.#held).digest('hex'), files: [...this.#files], questions};
	}

	get questionCount(): number {
		return this.#questions.length;
	}

	add(text: string, attachments: readonly Attachment[]): this {
		const whole = this.#held + text;
		const last = whole.charCodeAt(whole.length - 1);
		this.#held = last >= 0xd800 && last <= 0xdbff ? whole.slice(-1) : '';
		this.#hash.update(this.#held ? whole.slice(0, -1) : whole);
		for (const attachment of attachments) this.#files.push(hashFile(attachment));
		return this;
	}

	/** Adds a question to the hash, and returns a function that adds its answer. */
	ask(prompt: string): (answer: string) => void {
		const question = {prompt: sha256(prompt), answer: null as string | null};
		this.#questions.push(question);
		return answer => {
			question.answer = sha256(answer);
		};
	}

	/** An independent copy, for signing a reply before its last part has been sent. */
	copy(): ReplyDigest {
		const copy = new ReplyDigest();
		[copy.#hash, copy.#held] = [this.#hash.copy(), this.#held];
		[copy.#files, copy.#questions] = [[...this.#files], [...this.#questions]];
		return copy;
	}
}
