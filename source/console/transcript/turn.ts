import type {Call} from '../../core/calls/call.js';
import type {CallRecord, OpeningRecord, SenderNote, Verdict} from '../../core/calls/events.js';
import type {CallLog} from '../../core/calls/log.js';
import type {WireLog} from '../../core/calls/wire-log.js';
import {decodeActivity, editedPrefix} from '../../library/protocol/activity.js';
import {style} from '../../tui/text/style.js';
import type {Review} from '../review/review.js';
import {fileNote, notePart, noticePart, ProgressPart, wordsPart} from './note-part.js';
import {type Display, type Part, partOverhead} from './part.js';
import {PlanPart, stepsIn, stepsInTodos, stepsOf} from './plan-part.js';
import {QueryPart} from './query-part.js';
import {TextPart} from './text-part.js';
import {ToolPart} from './tool-part.js';

/** What only a turn of this run has. An inbox request has a `review`, and no `call`. */
export type Live = {
	readonly log: CallLog;
	readonly call?: Call;
	readonly wire?: WireLog;
	readonly review?: Review;
};

/**
 * A prompt and its reply, or an inbox request and ours, as they are shown. A long turn takes several of these, one for
 * each page. It is built from records alone, so that a live turn and one from history are the same thing.
 */
export class Turn {
	readonly parts: Part[] = [];
	from?: SenderNote;
	ending?: Verdict & {readonly at: number};
	receipt?: {readonly by: string; readonly envelope: {readonly payload: string}};
	firstTextAt?: number;
	cost?: {readonly turnUsd: number; readonly totalUsd?: number};
	/** The files that a coding agent says it has edited, as it lists them. */
	edited?: string;
	/** Whether another page follows. */
	isContinued = false;
	#openText?: TextPart;
	#fence?: string;
	#plan?: PlanPart;
	readonly #gaps: Part[] = [];

	constructor(
		readonly opening: OpeningRecord,
		readonly display: Display,
		readonly page = 0,
		readonly live?: Live,
	) {
		if (opening.type === 'request') this.from = opening.from;
	}

	get size(): number {
		const opening = this.page === 0 ? this.opening.text.length + (this.live?.review?.size ?? 0) : 0;
		const wire = this.isContinued ? 0 : (this.live?.wire?.size ?? 0);
		return this.parts.reduce((sum, part) => sum + part.size, partOverhead + opening + wire);
	}

	get verdict(): Verdict | undefined {
		return this.ending ?? this.live?.log.interruption;
	}

	/** Whether a record could still come for this page, so that it must stay in memory. */
	get isOpen(): boolean {
		return this.live !== undefined && this.mayChange;
	}

	/** Whether it is the last page of a turn that goes on, or holds a question that is not settled. */
	get mayChange(): boolean {
		const isUnsettled = (part: Part): boolean =>
			part instanceof QueryPart &&
			((part.live?.isWaiting ?? (!this.live && part.state === 'waiting')) || part.state === 'sending');
		return !(this.ending || this.isContinued) || this.parts.some(isUnsettled);
	}

	/** The text on this page, as the agent wrote it. */
	get text(): string {
		return this.parts.flatMap(part => (part instanceof TextPart ? part.toMarkdown() : [])).join('\n\n');
	}

	/** Fills the page from history. A last page with no ending was cut off, unless its call is still open. */
	restore(records: readonly CallRecord[], isContinued: boolean): this {
		this.isContinued = isContinued;
		for (const record of records) this.apply(record);
		const {turn, at} = records.at(-1) ?? this.opening;
		if (this.display.whyOpen?.(turn)) return this;
		if (isContinued) this.#expireQuestions();
		else if (!this.ending) {
			this.apply({turn, at, type: 'end', outcome: 'incomplete', text: 'It had not ended when it was saved.'});
		}

		return this;
	}

	query(number: number): QueryPart | undefined {
		return this.parts.findLast((part): part is QueryPart => part instanceof QueryPart && part.number === number);
	}

	apply(record: CallRecord): void {
		switch (record.type) {
			case 'text':
				this.#addText(record.text, record.at);
				break;
			case 'status':
				this.#addStatus(record.text);
				break;
			case 'thought':
				this.#addProgress(`thinking: ${record.text}`);
				break;
			case 'plan':
				this.#addPlan(new PlanPart(stepsOf(record.steps), this.display));
				break;
			case 'steer':
			case 'earlier':
				this.#interrupt(wordsPart(record.text, record.type === 'steer' ? 'joined this turn' : 'earlier'));
				break;
			case 'warning':
				this.parts.push(notePart(`! ${record.text}`, style.yellow));
				break;
			case 'notice':
				this.#interrupt(noticePart(record.heading, record.text));
				break;
			case 'file':
				this.parts.push(fileNote(record.file));
				break;
			case 'query':
				this.#addQuery(record);
				break;
			case 'answer':
				this.query(record.query)?.settle(record.outcome, record.text);
				break;
			case 'gap':
				this.#gaps.push(this.#interrupt(notePart(`╌╌ incomplete · ${record.text}`, style.yellow)));
				break;
			case 'receipt':
				this.receipt = record;
				break;
			case 'sender':
				this.from = record.from;
				break;
			case 'end':
				this.ending = record;
				if (record.outcome === 'complete') this.#closeGaps();
				this.#expireQuestions();
				break;
			case 'page':
				this.#fence = record.fence;
				break;
			default:
		}
	}

	#closeGaps(): void {
		const note = '╌╌ The connection broke here, and the agent confirms that nothing was lost.';
		for (const gap of this.#gaps.splice(0)) this.parts[this.parts.indexOf(gap)] = notePart(note, style.dim);
	}

	#expireQuestions(): void {
		for (const part of this.parts) if (part instanceof QueryPart && part.state === 'waiting') part.settle('expired');
	}

	#addQuery({query, text, at}: CallRecord & {type: 'query'}): void {
		const isOurs = this.from !== undefined;
		const part = new QueryPart(query, text, at, isOurs, this.display, this.live?.call?.question(query));
		// An agent shows a few calls at most before it asks about one of them.
		const tool = this.parts
			.slice(-16)
			.findLast((each): each is ToolPart => each instanceof ToolPart && each.isSubjectOf(text));
		part.tool = tool;
		if (tool) tool.question = part;
		this.#interrupt(part);
	}

	#addText(text: string, at: number): void {
		this.firstTextAt ??= at;
		if (!this.#openText) {
			this.#openText = new TextPart(this.display, this.#fence);
			this.parts.push(this.#openText);
		}

		this.#openText.append(text);
	}

	#addStatus(status: string): void {
		const activity = decodeActivity(status);
		const steps = stepsIn(status);
		if (steps) this.#addPlan(new PlanPart(steps, this.display));
		else if (status.startsWith(editedPrefix)) this.edited = status.slice(editedPrefix.length);
		else if (activity.type === 'cost') this.cost = activity;
		else if (activity.type === 'progress') this.#addProgress(activity.text);
		else if (activity.type === 'tool_use') {
			this.#interrupt(new ToolPart(activity.id, activity.name, activity.input, this.display));
			const todos = stepsInTodos(activity.input);
			if (todos) this.#addPlan(new PlanPart(todos, this.display));
		} else this.#toolAwaiting(activity.id).finish(activity);
	}

	/** Progress can fall in the middle of a sentence or a code block, so the text runs on above it. */
	#addProgress(text: string): void {
		const last = this.parts.at(-1);
		const progress = last instanceof ProgressPart ? last : new ProgressPart(this.display);
		if (progress !== last) this.parts.push(progress);
		progress.add(text);
	}

	#addPlan(plan: PlanPart): void {
		if (this.#plan) this.#plan.isOutdated = true;
		if (this.#plan && this.parts.at(-1) === this.#plan) this.parts.pop();
		this.#plan = this.#interrupt(plan);
	}

	#toolAwaiting(id: string): ToolPart {
		const isIt = (part: Part): part is ToolPart => part instanceof ToolPart && part.id === id && !part.hasResult;
		return this.parts.findLast(isIt) ?? this.#interrupt(new ToolPart(id, 'result', undefined, this.display));
	}

	/** Adds a part that is not text, and closes the open text so that later text comes after it. */
	#interrupt<T extends Part>(part: T): T {
		this.#openText = undefined;
		this.#fence = undefined;
		this.parts.push(part);
		return part;
	}
}
