import {InputTimeout} from './input-timeout.js';
import {type Input, paste} from './keys.js';
import type {Token} from './sequences.js';

/** An Enter that more input follows within this many milliseconds was pasted, since nobody types that fast. */
const enterWait = 30;
const pasteWait = 100;
const maxTypedAtOnce = 1000;

// These match a read's outline, in which `a` is a printable character and `!` any other input.
const pasteLike = /\r\n|a[\t\n]*\r+[a\t]/;
const undecided = /a[a\t\n]*\r+$/y;
const onlyText = /^.[\t\n]*a[a\t\n]*$/;

function outlineOf({source, input}: Token): string {
	if (source === '\r' || source === '\n' || source === '\t') return source;
	return input?.type === 'key' && input.text === source ? 'a' : '!';
}

const inputsOf = (tokens: Token[]): Input[] => tokens.flatMap(token => token.input ?? []);

/** Recognises by its speed a paste that the terminal did not bracket, so that its line ends never act as Enter. */
export class PasteDetector {
	readonly #timeout = new InputTimeout();
	/** Runs while a carriage return would follow text too closely. The clock cannot tell, since painting takes time. */
	readonly #afterText = new InputTimeout();
	/** Several characters at once, or text and a carriage return: typing on a slow link, or the start of a paste. */
	#held: Token[] = [];
	#pasted: string | undefined;

	constructor(private readonly emit: (inputs: Input[]) => void) {}

	push(arrived: Token[]): void {
		const wasHolding = this.#held.length > 0;
		const wasHoldingEnter = this.#held.at(-1)?.source === '\r';
		const tokens = [...this.#held, ...arrived];
		const before = this.#afterText.isRunning || wasHolding ? 'a' : '!';
		const outline = before + tokens.map(outlineOf).join('');
		const runStart = outline.lastIndexOf('!') + 1;
		const isLong = outline.length - runStart > maxTypedAtOnce + 1 && outline.includes('a', runStart);
		if (this.#pasted !== undefined || isLong || pasteLike.test(outline)) {
			this.#held = [];
			this.#extendPaste(tokens);
			return;
		}

		undecided.lastIndex = Math.max(runStart, outline.indexOf('a', runStart));
		const endsInEnter = undecided.test(outline);
		// A key that comes alone never waits.
		const isFragment = tokens.length > 1 && onlyText.test(outline);
		const ready = endsInEnter || isFragment ? Math.max(0, runStart - 1) : tokens.length;
		this.#held = tokens.slice(ready);
		if (/a[\t\n]*$/.test(outline)) this.#afterText.start(enterWait);
		else this.#afterText.cancel();
		// A held-down key must not put the deadline off.
		const isNews = endsInEnter ? !wasHoldingEnter : arrived.length > 1;
		if (this.#held.length === 0) this.#timeout.cancel();
		else if (isNews || ready > 0) this.#timeout.start(enterWait, () => this.#release());
		this.#send(inputsOf(tokens.slice(0, ready)));
	}

	stop(): void {
		this.#timeout.cancel();
		this.#afterText.cancel();
		this.#held = [];
		this.#pasted = undefined;
	}

	/** Control keys inside a paste are dropped, since they would act as shortcuts. */
	#extendPaste(tokens: Token[]): void {
		this.#pasted ??= '';
		for (const token of tokens) {
			if (token.input?.type === 'paste') this.#pasted += token.input.text;
			else if (outlineOf(token) !== '!') this.#pasted += token.source;
		}

		this.#timeout.start(pasteWait, () => this.#release());
	}

	#release(): void {
		const inputs = this.#pasted === undefined ? inputsOf(this.#held) : [paste(this.#pasted)];
		this.#held = [];
		this.#pasted = undefined;
		this.#send(inputs);
	}

	#send(inputs: Input[]): void {
		if (inputs.length > 0) this.emit(inputs);
	}
}
