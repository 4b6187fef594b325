import type {
	ContentChunk,
	RequestPermissionRequest,
	RequestPermissionResponse,
	SessionUpdate,
	ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import type {Activity} from '../../library/protocol/activity.js';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Prompt} from '../programs/service.js';
import {replyPartOf} from './content.js';
import {type Asker, askPermission} from './permission.js';
import type {ReportedCall} from './reported-call.js';
import type {Session, TurnListener} from './session.js';
import {fitted, planText} from './statuses.js';

/** A thought is sent line by line, or in pieces of this length if it has no line breaks. */
const maxThoughtLength = 400;

export type TurnSettings = {
	readonly folder: string;
	readonly maxPayload: number;
	readonly asker: Asker;
	readonly offersAlways: boolean;
};

/** One prompt to a coding agent: passes on what the agent says and does, and puts its questions to people. */
export class AcpTurn implements TurnListener {
	/** Whether a request for permission was refused, at which some agents cancel the prompt. */
	hasRejected = false;
	readonly #calls = new Map<string, ReportedCall>();
	readonly #ended = new AbortController();
	#sending?: Promise<void>;
	#failure?: unknown;
	#thought = '';
	/** The message that the reply so far ends in, and whether that ends in a line break. */
	#message?: {readonly id?: string | null; readonly isOver?: boolean; readonly endsLine: boolean};

	constructor(
		private readonly prompt: Prompt,
		private readonly session: Session,
		private readonly settings: TurnSettings,
	) {
		prompt.signal.addEventListener('abort', () => this.#ended.abort());
	}

	whenReady(): Promise<void> | undefined {
		return this.#sending;
	}

	onUpdate(update: SessionUpdate): void {
		if (update.sessionUpdate === 'agent_thought_chunk') {
			this.#think(update.content.type === 'text' ? update.content.text : '');
			return;
		}

		this.#think('\n');
		if (update.sessionUpdate === 'agent_message_chunk') this.#say(update);
		else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.#onCall(update);
		else if (update.sessionUpdate === 'plan') this.tell(planText(update.entries));
		else if (update.sessionUpdate === 'notice') {
			this.tell(['notice', update.title, update.description].filter(Boolean).join(': '));
		}
	}

	async onPermission(request: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
		const {asker, offersAlways} = this.settings;
		const call = this.#callOf(request.toolCall.toolCallId);
		const signal = AbortSignal.any([this.#ended.signal, withdrawn]);
		await call.awaitInput();
		const asked = call.addRequest(request.toolCall);
		this.#think('\n');
		// An edit's card waits for the next request, which has the diff.
		if (!asked.outsideFolders) this.#show(call, {isAsking: true});
		const chosen = await askPermission(asked, request.options, {
			// To a change of mode, "always" means never to ask again about anything.
			offersAlways: offersAlways && call.kind !== 'switch_mode',
			ask: question => asker({question, prompt: this.prompt, signal, tell: text => this.tell(text)}),
			tell: text => signal.aborted || this.tell(text),
		});
		call.isRejected = !chosen?.kind.startsWith('allow');
		this.hasRejected ||= call.isRejected;
		if (!chosen || signal.aborted) return {outcome: {outcome: 'cancelled'}};
		if (chosen.kind === 'allow_always' && call.kind === 'edit') this.session.allowEditingMode();
		return {outcome: {outcome: 'selected', optionId: chosen.optionId}};
	}

	/** Adds a paragraph of our own to the reply's text, which every caller shows. */
	remark(text: string): void {
		this.#send(this.prompt.stream.send(this.#message ? `\n\n${text}` : text));
	}

	tell(text: string): void {
		this.report({type: 'progress', text});
	}

	report(activity: Activity): void {
		this.#send(this.prompt.stream.status(fitted(activity, this.settings.maxPayload)));
	}

	/** The `cost:` status is in dollars, so any other currency is told in words. */
	reportCost(share: number, {amount, currency}: Session['cost']): void {
		if (currency === 'USD') this.report({type: 'cost', turnUsd: share, totalUsd: amount});
		else this.tell(`This prompt cost ${share} ${currency}.`);
	}

	/** Withdraws any open question. Resolves once all is sent, with the error if part of the reply could not be. */
	async end(): Promise<unknown> {
		this.#ended.abort();
		this.#think('\n');
		// An agent may report no end to an edit that was refused, so its card would look as if it still ran.
		for (const call of this.#calls.values()) if (call.isRejected) this.report(call.result);
		await this.#sending;
		return this.#failure;
	}

	#send(sending: Promise<void>): void {
		const sent = sending.catch(error => {
			this.#failure ??= new RequestRejectedError(500, `part of the reply was not sent. ${messageOf(error)}`);
		});
		this.#sending = this.#sending?.then(() => sent) ?? sent;
	}

	#say({content, messageId: id}: ContentChunk): void {
		const part = replyPartOf(content);
		if (part === '') return;
		if (typeof part !== 'string') {
			this.#send(this.prompt.stream.send({attachments: [part]}));
			return;
		}

		// Two messages would otherwise run together in mid-line.
		const last = this.#message;
		const isNew = last && (last.isOver || (id && last.id && id !== last.id));
		this.#message = {id, endsLine: part.endsWith('\n')};
		this.#send(this.prompt.stream.send(isNew && !last.endsLine ? `\n\n${part}` : part));
	}

	#think(text: string): void {
		const lines = (this.#thought + text).split('\n');
		this.#thought = (lines.at(-1) ?? '').length < maxThoughtLength ? (lines.pop() ?? '') : '';
		for (const line of lines) if (line.trim()) this.tell(`thinking: ${line.trim()}`);
	}

	#callOf(id: string): ReportedCall {
		const call = this.#calls.get(id) ?? new this.session.kind.Call(id, this.settings.folder);
		this.#calls.set(id, call);
		return call;
	}

	#onCall(update: ToolCallUpdate): void {
		const call = this.#callOf(update.toolCallId);
		call.update(update);
		const {plan} = call;
		if (call.isReadyToShow && !plan) this.#show(call);
		if (!call.isOver) return;
		if (call.isShown) this.report(call.result);
		if (plan) this.tell(planText(plan));
		this.#calls.delete(call.id);
	}

	#show(call: ReportedCall, options?: {isAsking: boolean}): void {
		if (call.isShown) return;
		call.isShown = true;
		if (this.#message) this.#message = {...this.#message, isOver: true};
		this.report(call.card(options));
	}
}
