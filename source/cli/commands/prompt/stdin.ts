import {once} from 'node:events';
import {fstatSync} from 'node:fs';
import {setImmediate, setTimeout as sleep} from 'node:timers/promises';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {describeSize} from '../../../library/protocol/sizes.js';
import {note} from '../../script/output.js';

/** A byte order mark and a final CRLF, which are not sent. */
const slackBytes = 5;
const slowMs = 1000;
/** How long after our start a socket has to show that it carries input. */
const socketMs = 100;

async function readUpTo(limit: number): Promise<Buffer> {
	const blocks: Buffer[] = [];
	let total = 0;
	for await (const block of process.stdin as AsyncIterable<Buffer>) {
		blocks.push(block);
		total += block.length;
		if (total > limit) break;
	}

	return Buffer.concat(blocks);
}

function decode(bytes: Uint8Array): string {
	try {
		return new TextDecoder('utf-8', {fatal: true}).decode(bytes);
	} catch {
		throw new Failure('invalid', 'The input on stdin is not UTF-8 text. Send other data with --attach.');
	}
}

async function readStdin(limit: number): Promise<string> {
	const bytes = await readUpTo(limit + slackBytes).catch((error: unknown) => {
		throw new Failure('invalid', `Cannot read stdin: ${messageOf(error)}. Give the text as an argument.`);
	});
	if (bytes.length > limit + slackBytes) {
		throw new Failure('invalid', `The prompt on stdin is over the limit of ${describeSize(limit)}. Shorten it.`);
	}

	return decode(bytes).replace(/\r?\n$/, '');
}

/** A program that starts us often leaves a socket as stdin, and never writes to it or closes it. */
async function socketHasInput(): Promise<boolean> {
	const isReadable = once(process.stdin, 'readable').then(
		() => true,
		() => false,
	);
	const isIdle = sleep(Math.max(0, socketMs - performance.now()))
		.then(() => setImmediate())
		.then(() => setImmediate(false));
	if (await Promise.race([isReadable, isIdle])) return true;
	void isReadable.then(() => {
		if (process.stdin.readableLength > 0)
			note('Input came on stdin too late to be sent. To wait for it, give - as the text.');
	});
	return false;
}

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
		this.isUsed = this.#text === undefined || (this.#readsStdin && (await this.#hasInput()));
		if (!this.isUsed) return this.#text ?? '';
		const {isTTY} = process.stdin;
		const remedy = this.#text === undefined ? '' : ' To go without it, use --no-stdin.';
		const hint = isTTY
			? 'Type the prompt, then Ctrl+D on a line of its own.'
			: `Waiting for the end of stdin.${remedy}`;
		const timer = setTimeout(() => note(hint), isTTY ? 0 : slowMs);
		const input = await readStdin(limit).finally(() => clearTimeout(timer));
		const parts = [this.#text ?? '', input].filter(part => part.trim() !== '');
		if (parts.length === 0) throw new Failure('invalid', 'A prompt needs some text, as an argument or on stdin.');
		return parts.join('\n\n');
	}

	async #hasInput(): Promise<boolean> {
		const stats = fstatSync(0);
		return stats.isFIFO() || stats.isFile() || (stats.isSocket() && (await socketHasInput()));
	}
}
