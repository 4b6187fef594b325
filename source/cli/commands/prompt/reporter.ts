import {signerOfReply} from '../../../core/approvals/wording.js';
import type {CallEvent} from '../../../core/calls/events.js';
import type {Question} from '../../../core/calls/question.js';
import {saveFile} from '../../../core/files/save.js';
import {SafeStream, safeLine} from '../../../core/text/safe.js';
import {maskSeeds} from '../../../core/text/secrets.js';
import type {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import type {KeyList} from '../../../library/approvals/key-list.js';
import {decodeActivity, noteOf} from '../../../library/protocol/activity.js';
import type {Attachment} from '../../../library/protocol/envelope.js';
import {AgentError, Failure, messageOf} from '../../../library/protocol/failure.js';
import {describeSize} from '../../../library/protocol/sizes.js';
import {exitCodeOf, kindOf} from '../../script/exit-codes.js';
import {exitCodeFor, interruptedBy} from '../../script/interrupts.js';
import {note, print, printJson} from '../../script/output.js';
import {Unproven} from './proof.js';

function describeStatus(status: string): string {
	const activity = decodeActivity(status);
	if (activity.type === 'tool_use') return `tool: ${activity.name} ${JSON.stringify(activity.input ?? {})}`;
	if (activity.type === 'tool_result') {
		const note = noteOf(activity);
		return `tool ${activity.isError ? 'failed' : 'result'}${note && ` (${note})`}: ${activity.output}`;
	}

	return activity.type === 'cost' ? `cost: $${activity.turnUsd.toFixed(4)}` : `status: ${activity.text}`;
}

function outcomeOf(error: unknown): object {
	const {code, details} = error instanceof AgentError ? error : {code: undefined, details: undefined};
	const kind = kindOf(error);
	const signal = interruptedBy();
	const exitCode = signal ? exitCodeFor(signal) : exitCodeOf(error);
	let outcome = kind === 'agent' ? (code === undefined ? 'mismatch' : 'error') : (kind as string);
	if (error instanceof Unproven) outcome = 'unproven';
	if (signal && error instanceof Failure) outcome = error.reason === 'cancelled' ? 'cancelled' : 'stopped listening';
	return {outcome, exitCode, message: maskSeeds(messageOf(error)), code, details};
}

const halfOfPair = /[\ud800-\udbff]$/;

/** Writes a reply to stdout: exactly as it came for a program, and harmless for a terminal. */
class ReplyText {
	readonly #safe = process.stdout.isTTY ? new SafeStream() : undefined;
	/** Half a character, which cannot be encoded until the next chunk. */
	#held = '';

	push(chunk: string): void {
		const text = this.#held + (this.#safe?.push(chunk) ?? chunk);
		this.#held = halfOfPair.exec(text.slice(-1))?.[0] ?? '';
		print(text.slice(0, text.length - this.#held.length));
	}

	end(): void {
		print(this.#held + (this.#safe?.end() ?? ''));
		this.#held = '';
	}
}

/** Tells what happens in a reply, as text or as JSON events, and saves its files if asked to. */
export class Reporter {
	saveFailure?: Failure;
	readonly #text = new ReplyText();

	constructor(
		private readonly options: {readonly isJson: boolean; readonly saveTo?: string; readonly trusted: TrustedKeys},
	) {}

	/** `question` is the one that a query or an answer is about. */
	event(event: CallEvent, question?: Question): void {
		const {isJson} = this.options;
		const id = question?.query.id;
		if (event.type === 'text') {
			if (isJson) printJson({type: 'response', text: event.text});
			else this.#text.push(event.text);
		} else if (event.type === 'file') this.#file(event.file);
		else if (event.type === 'query') this.#json({type: 'query', id, prompt: event.text});
		else if (event.type === 'answer' && event.outcome !== 'expired' && event.outcome !== 'unanswerable') {
			this.#json({type: 'answer', id, delivery: event.outcome});
			if (!question?.query.wasAnswered)
				note(`Answer ${event.outcome}.${event.outcome === 'unconfirmed' ? ' The connection broke first.' : ''}`);
		} else if (event.type === 'status') {
			if (isJson) printJson({type: 'status', status: event.text});
			else if (event.text !== 'ack') note(safeLine(describeStatus(event.text)));
		} else if (event.type === 'receipt') {
			const keys = this.#keys();
			const {name, text} = signerOfReply(event, keys);
			this.#json({type: 'receipt', by: event.by, name: name ?? null, envelope: event.envelope});
			if (name !== undefined) note(`verified: signed by ${text}`);
			else if (keys.nameOf(event.by) !== undefined) note(text);
		} else if (event.type === 'gap' || event.type === 'warning') {
			this.#json({type: event.type, message: event.text});
			note(event.text);
		}
	}

	/** Flushes the reply, and prints the `end` event of `--json`. With no error, the reply was complete. */
	end(error?: unknown): void {
		this.#text.end();
		this.#json({type: 'end', ...(error === undefined ? {outcome: 'complete', exitCode: 0} : outcomeOf(error))});
	}

	/** The key list as it is now. If its file is broken, that is reported, and nobody is trusted. */
	#keys(): KeyList {
		try {
			return this.options.trusted.load();
		} catch (error) {
			note(messageOf(error));
			return this.options.trusted.latest;
		}
	}

	#file({filename, content}: Attachment): void {
		const {path, fate} = this.#save(filename, content);
		this.#json({type: 'file', name: filename, size: content.length, path});
		note(`file: ${safeLine(filename)} (${describeSize(content.length)}), ${fate}`);
	}

	// The rest of the reply is still worth having when a file cannot be saved.
	#save(filename: string, content: Uint8Array): {path: string | null; fate: string} {
		if (this.options.saveTo === undefined) return {path: null, fate: 'not saved: that takes --save-to <folder>'};
		try {
			const path = saveFile(this.options.saveTo, filename, content);
			return {path, fate: `saved as ${path}`};
		} catch (error) {
			this.saveFailure ??= error as Failure;
			return {path: null, fate: 'not saved'};
		}
	}

	#json(event: object): void {
		if (this.options.isJson) printJson(event);
	}
}
