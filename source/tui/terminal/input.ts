import {StringDecoder} from 'node:string_decoder';
import {InputTimeout} from './input-timeout.js';
import {type Input, key, paste} from './keys.js';
import {PasteDetector} from './paste-detector.js';
import {pasteEnd, pasteStart, readToken, type Token} from './sequences.js';

export type {Input} from './keys.js';

const escapeWait = 30;
/** Nobody types the start of a longer sequence, so its end is worth waiting for. */
const sequenceWait = 500;
/** A paste whose end marker was lost must not swallow the keyboard for good. */
const pasteWait = 5000;

/** What a slow link leaves of a paste marker or mouse report, once its first byte was taken for Esc. */
const severed = /^\[(?:200~|<\d+;\d+;\d+[Mm])/;

/** Turns the bytes that a terminal sends into keys, pastes and mouse actions, one batch per read. */
export class InputDecoder {
	readonly #utf8 = new StringDecoder('utf8');
	readonly #timeout = new InputTimeout();
	readonly #pasteDetector: PasteDetector;
	#pending = '';
	/** The bracketed paste so far, while one is open. */
	#pasted: string | undefined;
	#escapeTimedOut = false;

	constructor(emit: (inputs: Input[]) => void) {
		this.#pasteDetector = new PasteDetector(emit);
	}

	push(bytes: Buffer): void {
		this.#timeout.cancel();
		const text = this.#utf8.write(bytes);
		this.#pending += this.#escapeTimedOut && severed.test(text) ? `\x1b${text}` : text;
		this.#escapeTimedOut = false;
		const tokens = this.#readTokens();
		if (this.#pasted !== undefined) this.#timeout.start(pasteWait, () => this.#giveUp());
		else if (this.#pending !== '') {
			const mayBeKey = this.#pending.length <= 2 && this.#pending !== '\x1b[';
			this.#timeout.start(mayBeKey ? escapeWait : sequenceWait, () => this.#giveUp());
		}

		this.#pasteDetector.push(tokens);
	}

	/** Forgets whatever is unfinished or held back. */
	stop(): void {
		this.#timeout.cancel();
		this.#pasteDetector.stop();
		this.#pending = '';
		this.#pasted = undefined;
	}

	#readTokens(): Token[] {
		const text = this.#pending;
		const tokens: Token[] = [];
		let position = 0;
		while (position < text.length) {
			if (this.#pasted !== undefined) {
				const end = text.indexOf(pasteEnd, position);
				// The last few characters may be the start of the end marker.
				const safe = end === -1 ? Math.max(position, text.length - pasteEnd.length) : end;
				this.#pasted += text.slice(position, safe);
				position = safe;
				if (end === -1) break;
				tokens.push({source: pasteEnd, input: paste(this.#pasted)});
				this.#pasted = undefined;
				position += pasteEnd.length;
				continue;
			}

			const token = readToken(text, position);
			if (!token) break;
			position += token.source.length;
			if (token.source === pasteStart) this.#pasted = '';
			else tokens.push(token);
		}

		this.#pending = text.slice(position);
		return tokens;
	}

	#giveUp(): void {
		const source = this.#pending;
		let input: Input | undefined;
		if (this.#pasted !== undefined) input = paste(this.#pasted + source);
		else if (source === '\x1b') input = key('escape');
		else if (source.length === 2) input = key(`alt+${source[1]}`);
		this.#escapeTimedOut = source === '\x1b';
		this.#pending = '';
		this.#pasted = undefined;
		this.#pasteDetector.push([{source: '', input}]);
	}
}
