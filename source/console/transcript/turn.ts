import type {SenderNote, TurnOutcome, TurnRecord} from '../../core/history/records.js';
import {decodeActivity} from '../../library/protocol/activity.js';
import {style} from '../../tui/text/style.js';
import {fileNote, NotePart, ProgressPart} from './note-part.js';
import {type Display, type Part, partOverhead} from './part.js';
import {QueryPart} from './query-part.js';
import {TextPart} from './text-part.js';
import {ToolPart} from './tool-part.js';
import {WireLog} from './wire-log.js';

export type Opening = TurnRecord & {type: 'prompt' | 'request'};

export type Verdict = {readonly outcome: TurnOutcome; readonly text: string};

/**
 * A prompt and its reply, or an inbox request and ours. It is built from records whose text is already safe,
 * so that a live turn and one from history are the same thing.
 */
export class Turn {
	readonly parts: Part[] = [];
	wire = new WireLog();
	from?: SenderNote;
	ending?: Verdict & {readonly at: number};
	/** How it would end if nothing more came, such as "stalled". More output takes it back. */
	interruption?: Verdict;
	firstTextAt?: number;
	cost?: {readonly turnUsd: number; readonly totalUsd?: number};
	isAcknowledged = false;
	isTrimmed = false;
	#openText?: TextPart;
	#tail = '';

	constructor(
		readonly opening: Opening,
		readonly display: Display,
	) {
		if (opening.type === 'request') this.from = opening.from;
	}

	/** A stored turn. One that has no ending was cut off. */
	static restore([opening, ...rest]: readonly TurnRecord[], display: Display): Turn | undefined {
		if (opening?.type !== 'prompt' && opening?.type !== 'request') return undefined;
		const turn = new Turn(opening, display);
		for (const record of rest) turn.apply(record);
		const last = rest.at(-1) ?? opening;
		if (!turn.ending)
			turn.apply({...last, type: 'end', outcome: 'incomplete', text: 'It had not ended when it was saved.'});
		return turn;
	}

	get size(): number {
		return this.parts.reduce((sum, part) => sum + part.size, partOverhead + this.opening.text.length + this.wire.size);
	}

	get verdict(): Verdict | undefined {
		return this.ending ?? this.interruption;
	}

	/** The reply's text as the agent wrote it. */
	get text(): string {
		return this.parts.flatMap(part => (part instanceof TextPart ? part.markdown.source : [])).join('\n\n');
	}

	get lastLine(): string {
		return this.#tail.trimEnd().split('\n').at(-1) ?? '';
	}

	query(number: number): QueryPart | undefined {
		return this.parts.findLast((part): part is QueryPart => part instanceof QueryPart && part.number === number);
	}

	apply(record: TurnRecord): void {
		switch (record.type) {
			case 'text':
				this.#addText(record.text, record.at);
				break;
			case 'status':
				this.#addStatus(record.text);
				break;
			case 'warning':
				this.parts.push(new NotePart(`! ${record.text}`, style.yellow));
				break;
			case 'file':
				this.parts.push(fileNote(record.file));
				break;
			case 'query':
				this.#interrupt(new QueryPart(record.query, record.text, record.at, this.from !== undefined, this.display));
				break;
			case 'answer':
				this.query(record.query)?.settle(record.outcome, record.text);
				break;
			case 'gap':
				this.#interrupt(new NotePart(`╌╌ incomplete · ${record.text}`, style.yellow));
				break;
			case 'sender':
				this.from = record.from;
				break;
			case 'end':
				this.ending = record;
				for (const part of this.parts)
					if (part instanceof QueryPart && part.state === 'waiting') part.settle('expired');
				break;
			default:
		}
	}

	/** Drops the oldest output until about `maxSize` is left. A question that can still be answered stays. */
	trim(maxSize: number): void {
		let excess = this.size - maxSize;
		if (excess <= 0) return;
		const kept = this.parts.filter(part => {
			if (excess <= 0 || (part instanceof QueryPart && part.isAnswerable)) return true;
			const {size} = part;
			const staysInPart = part instanceof TextPart && (size > excess || part === this.#openText);
			if (staysInPart) this.isTrimmed = part.markdown.trim(Math.max(0, size - excess - partOverhead)) || this.isTrimmed;
			else this.isTrimmed = true;
			excess -= staysInPart ? size - part.size : size;
			return staysInPart;
		});
		this.parts.length = 0;
		for (const part of kept) this.parts.push(part);
	}

	#addText(text: string, at: number): void {
		this.firstTextAt ??= at;
		this.#tail = (this.#tail + text).slice(-300);
		if (!this.#openText) {
			this.#openText = new TextPart();
			this.parts.push(this.#openText);
		}

		this.#openText.markdown.append(text);
	}

	#addStatus(status: string): void {
		const activity = decodeActivity(status);
		if (activity.type === 'cost') this.cost = activity;
		else if (activity.type === 'progress') {
			// A status can fall in the middle of a sentence or a code block, so the text runs on above it.
			const last = this.parts.at(-1);
			const progress = last instanceof ProgressPart ? last : new ProgressPart(this.display);
			if (progress !== last) this.parts.push(progress);
			progress.add(activity.text);
		} else if (activity.type === 'tool_use') {
			this.#interrupt(new ToolPart(activity.id, activity.name, activity.input, this.display));
		} else this.#toolAwaiting(activity.id).finish(activity.output, activity.isError);
	}

	#toolAwaiting(id: string): ToolPart {
		const isIt = (part: Part): part is ToolPart => part instanceof ToolPart && part.id === id && !part.hasResult;
		return this.parts.findLast(isIt) ?? this.#interrupt(new ToolPart(id, 'result', undefined, this.display));
	}

	/** Adds a part that later text must follow. */
	#interrupt<T extends Part>(part: T): T {
		this.#openText = undefined;
		this.parts.push(part);
		return part;
	}
}
