import {senderLabel, verdictText} from './captions.js';
import {fileNote} from './note-part.js';
import {fenced, hasMarkup, remark} from './part.js';
import {TextPart} from './text-part.js';
import type {Transcript} from './transcript.js';
import type {Turn} from './turn.js';

function headingOf({from, opening}: Turn, agent: string): string[] {
	return [
		...(opening.type === 'prompt' && opening.startsAnew ? [remark('new conversation')] : []),
		`## ${from ? `${senderLabel(from)} (${from.trust})` : 'you'}, ${new Date(opening.at).toISOString()}`,
		from || hasMarkup(opening.text) ? fenced(opening.text) : opening.text,
		...opening.files.map(file => fileNote(file).toMarkdown()),
		`## ${from ? 'you' : agent}`,
	];
}

function closingOf({verdict}: Turn): string[] {
	if (!verdict) return ['*still open when exported*'];
	return verdict.outcome === 'complete' ? [] : [remark(verdictText(verdict))];
}

/** A whole conversation as markdown, a page at a time. */
export function* exportMarkdown(transcript: Transcript, title: string): Generator<string> {
	let ending = '\n\n';
	let openText: TextPart | undefined;
	const write = (text: string): string => {
		ending = (ending + text.slice(-2)).slice(-2);
		return text;
	};

	const newlines = (): string => (ending === '\n\n' ? '' : ending.endsWith('\n') ? '\n' : '\n\n');
	const section = (text: string): string => {
		// A reply that stops inside a code block would take in all that follows it.
		const closer = openText?.missingCloser;
		openText = undefined;
		const closing = closer ? write(ending.endsWith('\n') ? closer : `\n${closer}`) : '';
		return closing + write(newlines() + text);
	};

	yield section(`# ${title}`);
	if (transcript.isCutShort) yield section('*Earlier output was dropped at the memory limit.*');
	for (const page of transcript.walk(1)) {
		const turn = transcript.list.view(page);
		if (!turn) continue;
		const sections = turn.page === 0 ? headingOf(turn, transcript.agent).map(section) : [];
		for (const [index, part] of turn.parts.entries()) {
			// Text that a page break divided is joined again exactly.
			const runsOn = openText && index === 0 && turn.page > 0 && part instanceof TextPart;
			const opener = part instanceof TextPart && part.opener ? `${part.opener}\n` : '';
			sections.push(runsOn ? write(part.toMarkdown()) : section(opener + part.toMarkdown()));
			openText = part instanceof TextPart ? part : undefined;
		}

		if (!turn.isContinued) sections.push(...closingOf(turn).map(section));
		yield sections.join('');
	}

	if (!ending.endsWith('\n')) yield '\n';
}
