import {isUtf8} from 'node:buffer';
import {isDeepStrictEqual} from 'node:util';
import {type ApprovalTerms, parseTerms} from '../../library/approvals/request.js';
import {deskOf} from '../../library/protocol/desk.js';
import type {Attachment, Envelope} from '../../library/protocol/envelope.js';
import {asksForDecision, hasCallId} from '../../library/protocol/extensions.js';
import {type JsonObject, toText} from '../../library/protocol/json.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {threadOf} from '../../library/trace/thread.js';
import {recordsIn} from '../../library/trace/trace-log.js';
import {ifReadable} from '../files/disk.js';
import {type ColourRun, coloursOf} from '../text/colours.js';
import {withoutDecoration} from '../text/inert.js';
import {safe} from '../text/safe.js';
import {count} from '../text/words.js';
import {termsInFull} from './terms.js';

/** One part of a request, as a person is shown it. All of its text is inert, and holds no seed. */
export type Section = {
	readonly kind: 'text' | 'fields' | 'file';
	/** One line. A file's whole name is in it, however long. */
	readonly heading?: string;
	/** How what is shown differs from the bytes that were sent. */
	readonly notes: readonly string[];
	readonly text: string;
	/** For each line of a file that has colour codes. */
	readonly colours?: readonly (readonly ColourRun[])[];
	/** Set if it is shown as markdown, with whether the person has switched formatting off. */
	readonly markdown?: {readonly showsSource?: boolean};
	/** Something in it cannot be shown, so a person who approves it has not seen all of it. */
	readonly isUnreadable?: boolean;
};

const minBlankRun = 3;
const roundingNote = 'a number is too large to show exactly';

/** The well-formed multi-byte sequences of UTF-8, in text that was decoded a byte at a time. */
const wellFormed =
	/[\xc2-\xdf][\x80-\xbf]|(?:\xe0[\xa0-\xbf]|[\xe1-\xec\xee\xef][\x80-\xbf]|\xed[\x80-\x9f])[\x80-\xbf]|(?:\xf0[\x90-\xbf]|[\xf1-\xf3][\x80-\xbf]|\xf4[\x80-\x8f])[\x80-\xbf]{2}/;
const nonAscii = new RegExp(String.raw`${wellFormed.source}|[\x80-\xff]`, 'g');

export function withByteEscapes(content: Uint8Array): string {
	return Buffer.from(content)
		.toString('latin1')
		.replace(nonAscii, bytes =>
			bytes.length > 1
				? toText(Buffer.from(bytes, 'latin1'))
				: `‹\\x${bytes.charCodeAt(0).toString(16).toUpperCase()}›`,
		);
}

const onOneLine = (text: string): string => safe(text.replaceAll('\n', '␊').replaceAll('\t', '␉'));

/** Where only some lines end in CRLF, those are marked, or a change of line ends would look like no change. */
export function textSection(raw: string): Section {
	const hasCrlf = raw.includes('\r\n');
	const isMixed = hasCrlf && /(?<!\r)\n/.test(raw);
	const text = safe(isMixed ? raw.replaceAll('\r\n', '␍\n') : raw).replace(/\n$/, '');
	return {kind: 'text', notes: hasCrlf && !isMixed ? ['lines end in CRLF'] : [], text};
}

function fieldsSection(heading: string, fields: Readonly<JsonObject>): Section[] {
	const entries = Object.entries(fields);
	if (entries.length === 0) return [];
	const notes = new Set<string>();
	// Parsing has already rounded such a number, though the digits that are signed are the sender's.
	function noteRounding(_name: string, value: unknown): unknown {
		if (typeof value === 'number' && Math.abs(value) > Number.MAX_SAFE_INTEGER) notes.add(roundingNote);
		return value;
	}

	try {
		// Not indented, since indenting deep nesting would square its size.
		const text = entries
			.map(([name, value]) => onOneLine(`${name}: ${JSON.stringify(value, noteRounding)}`))
			.join('\n');
		return [{kind: 'fields', heading, notes: [...notes], text}];
	} catch {
		return [{kind: 'fields', heading, notes: ['nested too deeply to show'], text: '', isUnreadable: true}];
	}
}

/** A file's text, or nothing if it is binary. Windows PowerShell saves output as UTF-16, with a BOM. */
function decode(content: Uint8Array): {decoded: string; note?: string} | undefined {
	if (!content.includes(0)) {
		if (isUtf8(content)) return {decoded: toText(content)};
		return {decoded: withByteEscapes(content), note: 'bytes that are not UTF-8 are escaped'};
	}

	const encoding = {fffe: 'utf-16le', feff: 'utf-16be'}[Buffer.from(content.subarray(0, 2)).toString('hex')];
	const decoded = encoding && ifReadable(() => new TextDecoder(encoding, {fatal: true}).decode(content));
	return decoded && !decoded.includes('\0') ? {decoded, note: 'saved as UTF-16'} : undefined;
}

function fileSection({filename, content}: Attachment): Section {
	const file = {kind: 'file', heading: `${onOneLine(filename)} (${describeSize(content.length)})`} as const;
	const {decoded, note} = decode(content) ?? {};
	if (decoded === undefined) return {...file, notes: ['a binary file, not shown'], text: '', isUnreadable: true};
	const unmarked = decoded.replace(/^\ufeff/, '');
	const uncoloured = withoutDecoration(unmarked);
	const {text, notes} = textSection(uncoloured);
	const colours = uncoloured === unmarked ? undefined : coloursOf(unmarked, text);
	const changes = [note, unmarked !== decoded && 'starts with a BOM', colours && "has the sender's colour codes"];
	return {...file, text, colours, notes: [...changes.filter(change => typeof change === 'string'), ...notes]};
}

/** A decision's terms, unless they hold something that putting them into words would leave out. */
function plainTerms(envelope: Envelope): ApprovalTerms | undefined {
	const given = envelope.extras.terms;
	const terms = asksForDecision(envelope) ? parseTerms(given) : undefined;
	return terms && isDeepStrictEqual(JSON.parse(JSON.stringify(terms)), given) ? terms : undefined;
}

function termsSection(envelope: Envelope): Section[] {
	const terms = plainTerms(envelope);
	return terms ? [{kind: 'fields', heading: termsInFull(terms), notes: [], text: ''}] : [];
}

/** The envelope's fields, less its terms, its trace, and those that only say what kind of request it is. */
export function furtherFields(envelope: Envelope): JsonObject {
	const fields = {...envelope.extras};
	if (threadOf(envelope)) {
		delete fields.thread_id;
		delete fields.root_id;
		// A record has room for any text, and nothing is hidden from someone whose answer lets something go ahead.
		if (recordsIn(envelope) && !fields.confirm && fields.expect === undefined) delete fields.trace_records;
	}

	if (!hasCallId(envelope)) return fields;
	delete fields.call_id;
	if (fields.kept === true) delete fields.kept;
	if (deskOf(envelope)) delete fields.desk;
	if (fields.confirm === true) delete fields.confirm;
	if (plainTerms(envelope)) delete fields.terms;
	return fields;
}

/** All that a request consists of, in reading order. */
export const contentsOf = (envelope: Envelope): Section[] => [
	textSection(envelope.prompt),
	...termsSection(envelope),
	...fieldsSection('further fields', furtherFields(envelope)),
	...envelope.attachments.flatMap(file => [
		fileSection(file),
		...fieldsSection('further fields of that file', file.extras ?? {}),
	]),
];

/** The length of the run of blank lines that starts here, or 0 if it is too short to push anything out of sight. */
export function blankRunAt(lines: readonly string[], start: number): number {
	let end = start;
	while (lines[end]?.trim() === '') end++;
	return end - start >= minBlankRun ? end - start : 0;
}

export const blankRunText = (length: number): string => `⋮ ${length} blank lines`;

/** Goes before each line of the sender's, so that none can pass for one of ours. */
export const barOf = ({kind}: Section): string => (kind === 'text' ? '┃' : '│');

export const signOf = ({kind}: Section): string => (kind === 'file' ? '▤' : '+');

/** The sections as plain lines, for a pager or a pipe. */
export function* linesOf(sections: readonly Section[]): Generator<string> {
	for (const section of sections) {
		if (section.heading) yield `${signOf(section)} ${section.heading}`;
		for (const note of section.notes) yield `! ${note}`;
		const lines = section.text === '' ? [] : section.text.split('\n');
		for (let index = 0; index < lines.length; ) {
			const blanks = blankRunAt(lines, index);
			yield blanks > 0 ? blankRunText(blanks) : `${barOf(section)} ${lines[index]}`;
			index += blanks || 1;
		}
	}
}

/** Why an approval is held up, such as "3 lines were never on screen". */
export function whatWasMissed(unseen: number, unit: 'line' | 'row', binaryFiles: number): string {
	const missed = [
		unseen > 0 && `${count(unseen, unit)} ${unseen === 1 ? 'was' : 'were'} never on screen`,
		binaryFiles > 0 && `${count(binaryFiles, 'binary file')} cannot be shown`,
	];
	return missed.filter(Boolean).join(', and ');
}
