import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {describeSize} from '../../../library/protocol/sizes.js';
import {note} from '../../script/output.js';
import {hasStdin, readStdin} from '../../script/stdin.js';

/** Stdin may pass the size limit by a byte order mark and a final CRLF, which are not sent. */
const slackBytes = 5;
const slowMs = 1000;

function decode(bytes: Uint8Array): string {
	try {
		return new TextDecoder('utf-8', {fatal: true}).decode(bytes);
	} catch {
		throw new Failure('invalid', 'The input on stdin is not UTF-8 text. Send other data with --attach.');
	}
}

async function readPrompt(limit: number): Promise<string> {
	const bytes = await readStdin(limit + slackBytes).catch((error: unknown) => {
		throw new Failure('invalid', `Cannot read stdin: ${messageOf(error)}. Give the text as an argument.`);
	});
	if (bytes.length > limit + slackBytes) {
		throw new Failure('invalid', `The prompt on stdin is over the limit of ${describeSize(limit)}. Shorten it.`);
	}

	return decode(bytes).replace(/\r?\n$/, '');
}

const warnOfLateInput = (): void =>
	note('Input came on stdin too late to be sent. To wait for it, give - as the text.');

/** The prompt: its text argument, then whatever is piped or redirected to stdin. */
export class PromptInput {
	isUsed = false;
	readonly #text?: string;
	readonly #readsStdin: boolean;

	constructor({text, readsStdin = true}: {text?: string; readsStdin?: boolean}) {
		this.#text = text === '-' ? undefined : text;
		this.#readsStdin = readsStdin;
		if (this.#text === undefined && !readsStdin) {
			throw new Failure('invalid', 'With --no-stdin, the prompt needs its text as an argument.');
		}
	}

	async read(limit: number): Promise<string> {
		this.isUsed = this.#text === undefined || (this.#readsStdin && (await hasStdin(warnOfLateInput)));
		if (!this.isUsed) return this.#text ?? '';
		const {isTTY} = process.stdin;
		const remedy = this.#text === undefined ? '' : ' To go without it, use --no-stdin.';
		const hint = isTTY
			? 'Type the prompt, then Ctrl+D on a line of its own.'
			: `Waiting for the end of stdin.${remedy}`;
		const timer = setTimeout(() => note(hint), isTTY ? 0 : slowMs);
		const input = await readPrompt(limit).finally(() => clearTimeout(timer));
		const parts = [this.#text ?? '', input].filter(part => part.trim() !== '');
		if (parts.length === 0) throw new Failure('invalid', 'A prompt needs some text, as an argument or on stdin.');
		return parts.join('\n\n');
	}
}
