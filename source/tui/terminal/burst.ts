import {Alarm} from './alarm.js';
import {type Input, paste} from './keys.js';
import type {Token} from './sequences.js';

/** No typist follows one key with another this soon. */
const enterWait = 30;
const burstWait = 100;
const maxTypedAtOnce = 1000;

// These match a read's outline, in which `a` is a printable character and `!` any other input.
const pasted = /\r\n|a[\t\n]*\r+[a\t]/;
const undecided = /a[a\t\n]*\r+$/y;
const onlyText = /^.[\t\n]*a[a\t\n]*$/;

function outlineOf({source, input}: Token): string {
	if (source === '\r' || source === '\n' || source === '\t') return source;
	return input?.type === 'key' && input.text === source ? 'a' : '!';
}

const inputsOf = (tokens: Token[]): Input[] => tokens.flatMap(token => token.input ?? []);

/** Recognises by its speed a paste that the terminal did not bracket, so that its line ends never act as Enter. */
export class BurstDetector {
	readonly #alarm = new Alarm();
	/** Several characters at once, or text and a carriage return: typing on a slow link, or the start of a paste. */
	#held: Token[] = [];
	#burst: string | undefined;
	#textAt = Number.NEGATIVE_INFINITY;

	constructor(private readonly emit: (inputs: Input[]) => void) {}

	push(arrived: Token[]): void {
		const wasHolding = this.#held.length > 0;
		const wasHoldingEnter = this.#held.at(-1)?.source === '\r';
		const tokens = [...this.#held, ...arrived];
		const before = performance.now() - this.#textAt < enterWait || wasHolding ? 'a' : '!';
		const outline = before + tokens.map(outlineOf).join('');
		const runStart = outline.lastIndexOf('!') + 1;
		const isLong = outline.length - runStart > maxTypedAtOnce + 1 && outline.includes('a', runStart);
		if (this.#burst !== undefined || isLong || pasted.test(outline)) {
			this.#held = [];
			this.#extendBurst(tokens);
			return;
		}

		undecided.lastIndex = Math.max(runStart, outline.indexOf('a', runStart));
		const endsInEnter = undecided.test(outline);
		// A key that comes alone never waits.
		const isFragment = tokens.length > 1 && onlyText.test(outline);
		const ready = endsInEnter || isFragment ? Math.max(0, runStart - 1) : tokens.length;
		this.#held = tokens.slice(ready);
		if (tokens.length > 0) this.#textAt = /a[\t\n]*$/.test(outline) ? performance.now() : Number.NEGATIVE_INFINITY;
		// A held-down key must not put the deadline off.
		const isNews = endsInEnter ? !wasHoldingEnter : arrived.length > 1;
		if (this.#held.length === 0) this.#alarm.cancel();
		else if (isNews || ready > 0) this.#alarm.set(enterWait, () => this.#release());
		this.#send(inputsOf(tokens.slice(0, ready)));
	}

	stop(): void {
		this.#alarm.cancel();
		this.#held = [];
		this.#burst = undefined;
		this.#textAt = Number.NEGATIVE_INFINITY;
	}

	/** Control keys inside a paste are dropped, since they would act as shortcuts. */
	#extendBurst(tokens: Token[]): void {
		this.#burst ??= '';
		for (const token of tokens) {
			if (token.input?.type === 'paste') this.#burst += token.input.text;
			else if (outlineOf(token) !== '!') this.#burst += token.source;
		}

		this.#alarm.set(burstWait, () => this.#release());
	}

	#release(): void {
		const inputs = this.#burst === undefined ? inputsOf(this.#held) : [paste(this.#burst)];
		this.stop();
		this.#send(inputs);
	}

	#send(inputs: Input[]): void {
		if (inputs.length > 0) this.emit(inputs);
	}
}
