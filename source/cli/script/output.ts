import {fstatSync} from 'node:fs';
import {inSlices} from '../../core/slices.js';
import {safe} from '../../core/text/safe.js';
import {maskSeeds} from '../../core/text/secrets.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {Spool} from './spool.js';

const invisible = /[\x7f-\x9f\p{Cf}\p{Zl}\p{Zp}]/gu;

const stdout = new Spool(process.stdout);
const lost = new AbortController();
let failure: Failure | undefined;
/** Who wrote the terminal's unfinished line. Anyone else starts a new one. */
let openLine: 'stdout' | 'label' | undefined;
let isPipedLineOpen = false;
let onLabelCovered: (() => void) | undefined;

/** Aborted once stdout takes no more, most often because its reader has gone. */
export const outputLost: AbortSignal = lost.signal;

export const outputFailure = (): Failure | undefined => failure;

function lose({code}: NodeJS.ErrnoException): void {
	if (lost.signal.aborted) return;
	const isReaderGone = code === 'EPIPE' || code === 'ECONNRESET' || process.stdout.isTTY;
	if (!isReaderGone) failure = new Failure('invalid', `Cannot write to stdout: ${code}. Check where it leads.`);
	lost.abort();
}

export function watchOutput(): void {
	process.stdout.on('error', lose);
	process.stderr.on('error', () => {});
}

/** Whether stdout and stderr go to the same place, as they do after `2>&1`. */
function isOneLog(): boolean {
	const [out, error] = [fstatSync(1), fstatSync(2)];
	return out.dev === error.dev && out.ino === error.ino;
}

function pipe(stream: NodeJS.WriteStream, text: string): void {
	const isStdout = stream === process.stdout;
	if (isStdout) stdout.write(text);
	else {
		stdout.release();
		stream.write(isPipedLineOpen && isOneLog() ? `\n${text}` : text);
	}

	isPipedLineOpen = isStdout && !text.endsWith('\n');
}

function show(stream: NodeJS.WriteStream, text: string, writer?: typeof openLine): void {
	if (!stream.isTTY) return void pipe(stream, text);
	stream.write(openLine && openLine !== writer ? `\n${text}` : text);
	openLine = text.endsWith('\n') ? undefined : writer;
	if (writer !== 'label') onLabelCovered?.();
}

/** Writes to stdout as it is, so remote text must be safe already. */
export function print(text: string): void {
	if (text === '' || lost.signal.aborted) return;
	try {
		show(process.stdout, text, 'stdout');
	} catch (error) {
		const problem = `The reader is slow, and the rest cannot wait in a temporary file (${messageOf(error)}).`;
		failure = new Failure('incomplete', `${problem} Check $TMPDIR, or write to a file.`);
		lost.abort();
	}
}

const escapeUnits = (text: string): string =>
	text.replace(/./gs, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** JSON.stringify leaves C1 and bidi controls raw, and a terminal would obey them. */
function toJsonText(value: unknown): string {
	const text = JSON.stringify(value).replace(invisible, escapeUnits);
	return process.stdout.isTTY ? maskSeeds(text) : text;
}

export const printJson = (value: unknown): void => print(`${toJsonText(value)}\n`);

type Listing<T> = {readonly isJson: boolean; toJson(item: T): unknown; toText(item: T): string};

/**
 * Prints items one at a time, as text or as a JSON array, so that they may be more than memory holds. It stops once the
 * output is lost, which is heard only between ticks. Gives how many it printed.
 */
export async function printEach<T>(items: Iterable<T>, {isJson, toJson, toText}: Listing<T>): Promise<number> {
	let total = 0;
	for await (const item of inSlices(items)) {
		if (lost.signal.aborted) break;
		print(isJson ? (total === 0 ? '[' : ',') + toJsonText(toJson(item)) : `${toText(item)}\n`);
		total++;
	}

	if (isJson) print(total === 0 ? '[]\n' : ']\n');
	return total;
}

/** Says something on stderr, on a line of its own. */
export const note = (text: string): void => show(process.stderr, `${safe(text)}\n`);

/** On a terminal, shows one line that the next output replaces. */
export function showStatus(text: string): void {
	if (!process.stderr.isTTY) return;
	// With wrapping off, a long line stays on one row.
	process.stderr.write(`\r\x1b[K\x1b[?7l${text}\x1b[?7h`);
}

/** Shows where to type. Until `dropLabel`, `onCovered` hears of any output that comes after it. */
export function showLabel(label: string, onCovered: () => void): void {
	show(process.stderr, label, 'label');
	onLabelCovered = onCovered;
}

/** `isEntered` means that the terminal's echo of Enter has ended the line. */
export function dropLabel(isEntered: boolean): void {
	onLabelCovered = undefined;
	if (isEntered) openLine = undefined;
}

/** Waits until all output has left. Gives the reason if some was lost, unless its reader had simply gone. */
export async function flush(): Promise<Failure | undefined> {
	if (openLine) (openLine === 'stdout' ? process.stdout : process.stderr).write('\n');
	openLine = undefined;
	if (!lost.signal.aborted) await stdout.emptied;
	const streams = lost.signal.aborted ? [process.stderr] : [process.stdout, process.stderr];
	await Promise.all(streams.map(stream => new Promise(resolve => stream.write('', resolve))));
	// A stream reports its error only after it has called back.
	await new Promise(setImmediate);
	return failure;
}
