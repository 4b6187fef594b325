import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {describeSize} from '../../../library/protocol/sizes.js';
import {note} from '../../script/output.js';

/** A byte order mark and a final CRLF, which are not sent. */
const slackBytes = 5;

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
		throw new Failure('invalid', 'The prompt on stdin is not UTF-8 text. Send other data with --attach.');
	}
}

export async function readPrompt(limit: number): Promise<string> {
	if (process.stdin.isTTY) note('Type the prompt, then Ctrl+D on a line of its own.');
	const bytes = await readUpTo(limit + slackBytes).catch((error: unknown) => {
		throw new Failure('invalid', `Cannot read stdin: ${messageOf(error)}. Give the text as an argument.`);
	});
	if (bytes.length > limit + slackBytes) {
		throw new Failure('invalid', `The prompt on stdin is over the limit of ${describeSize(limit)}. Shorten it.`);
	}

	const text = decode(bytes).replace(/\r?\n$/, '');
	if (text.trim() === '') throw new Failure('invalid', 'A prompt needs some text, as an argument or on stdin.');
	return text;
}
