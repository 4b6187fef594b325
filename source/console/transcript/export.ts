import {senderLabel, verdictText} from './captions.js';
import {fileNote} from './note-part.js';
import {fenced} from './part.js';
import type {Transcript} from './transcript.js';
import type {Turn} from './turn.js';

function exportTurn(turn: Turn, agent: string): string[] {
	const {from, opening, verdict} = turn;
	const asker = from ? `${senderLabel(from)} (${from.trust})` : 'you';
	const state = verdict ? verdict.outcome !== 'complete' && verdictText(verdict) : 'still open when exported';
	return [
		`## ${asker}, ${new Date(opening.at).toISOString()}`,
		from ? fenced(opening.text) : opening.text,
		...opening.files.map(file => fileNote(file).toMarkdown()),
		`## ${from ? 'you' : agent}`,
		...(turn.isTrimmed ? ['*Earlier output was dropped at the memory limit.*'] : []),
		...turn.parts.map(part => part.toMarkdown()),
		...(state ? [`*${state}*`] : []),
	];
}

/** A whole transcript as markdown, with as much of its history as fits in memory. */
export function exportMarkdown(transcript: Transcript, title: string): string {
	while (transcript.loadOlder());
	const note = transcript.isCutShort ? ['*Older turns are past the memory limit, and are left out.*'] : [];
	const sections = transcript.turns.flatMap(turn => exportTurn(turn, transcript.agent));
	return `${[`# ${title}`, ...note, ...sections].map(section => section.trimEnd()).join('\n\n')}\n`;
}
