import type {
	ContentChunk,
	CreateElicitationRequest,
	CreateElicitationResponse,
	PlanEntry,
	RequestPermissionRequest,
	RequestPermissionResponse,
	ToolCallUpdate,
} from '@agentclientprotocol/sdk';
import type {Activity} from '../../library/protocol/activity.js';
import type {AnswerChoice, ConversationState, Update} from '../../library/protocol/controls.js';
import {messageOf, RequestRejectedError} from '../../library/protocol/failure.js';
import type {Log} from '../programs/log.js';
import type {Prompt} from '../programs/service.js';
import {safeLine} from '../text/safe.js';
import {maskSeeds} from '../text/secrets.js';
import type {AgentUpdate} from './agents/kind.js';
import {replyPartOf} from './content.js';
import {fillForm} from './controls/forms.js';
import {Steering} from './controls/steering.js';
import {EditedFiles} from './edited-files.js';
import {type Asker, askPermission, askSender} from './permission.js';
import {ReplyCheck} from './reply-check.js';
import type {ReportedCall} from './reported-call.js';
import type {Session, TurnListener} from './session.js';
import {fitted, planText} from './statuses.js';
import {targetsOf} from './tool-call.js';
import {StaleStep, watchFiles} from './watched-files.js';

/** A thought is sent line by line, or in pieces of this length if it has no line breaks. */
const maxThoughtLength = 400;

export type TurnSettings = {
	readonly maxPayload: number;
	readonly asker: Asker;
	readonly offersAlways: boolean;
	/** How long a question waits. */
	readonly withinMs: number;
	/** What has changed in the conversation's state since this was last called. */
	changes(): Partial<ConversationState>;
};

/** One prompt to a coding agent: passes on what the agent says and does, and puts its questions to people. */
export class AcpTurn implements TurnListener {
	/** Whether a request for permission was refused, at which some agents cancel the prompt. */
	hasRejected = false;
	readonly steering: Steering;
	readonly check = new ReplyCheck();
	readonly #edited = new EditedFiles();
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
		private readonly log: Log,
	) {
		prompt.signal.addEventListener('abort', () => this.#ended.abort());
		this.steering = new Steering(session, {
			isInStep: () => this.#calls.size > 0 || this.hasRejected,
			onJoined: text => this.quote('steer', text),
		});
		prompt.stream.onSteer(text => this.steering.offer(text));
		this.onChange();
	}

	whenReady(): Promise<void> | undefined {
		return this.#sending;
	}

	onChange(): void {
		const changes = this.prompt.stream.controls.updates ? this.settings.changes() : {};
		if (Object.keys(changes).length > 0) this.#update({kind: 'state', ...changes});
	}

	onUpdate(update: AgentUpdate): void {
		this.steering.see(update);
		if (update.sessionUpdate === 'retrying') this.#onRetry(update.reason);
		this.check.see(update);
		if (this.check.isFailing && update.sessionUpdate === 'agent_message_chunk') return;
		if (update.sessionUpdate === 'agent_thought_chunk') {
			this.#think(update.content.type === 'text' ? update.content.text : '');
			return;
		}

		this.#think('\n');
		if (update.sessionUpdate === 'agent_message_chunk') this.#say(update);
		else if (update.sessionUpdate === 'tool_call' || update.sessionUpdate === 'tool_call_update') this.#onCall(update);
		else if (update.sessionUpdate === 'plan') this.#plan(update.entries);
		else if (update.sessionUpdate === 'notice') {
			this.tell(['notice', update.title, update.description].filter(Boolean).join(': '));
		}
	}

	onPermission(request: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
		return this.steering.whileAsking(() => this.#askPermission(request, withdrawn));
	}

	/** The agent's own questions go to the sender, whoever decides on its steps. */
	async onForm(request: CreateElicitationRequest, withdrawn: AbortSignal): Promise<CreateElicitationResponse> {
		const signal = AbortSignal.any([this.#ended.signal, withdrawn]);
		const {withinMs} = this.settings;
		const ask = (text: string, choices: readonly AnswerChoice[]): Promise<string> =>
			askSender(this.prompt, text, {form: {choices, isPermission: false}, withinMs, signal});
		this.check.noteAnswer();
		try {
			return await this.steering.whileAsking(() =>
				fillForm(request, {ask, isSecret: this.session.kind.controls?.isSecret}),
			);
		} catch (error) {
			if (!signal.aborted) this.tell(`The agent's question has no answer. ${messageOf(error)}`);
			return {action: 'decline'};
		}
	}

	/** Shows the person's own words at this point of the reply. */
	quote(kind: 'steer' | 'prompt', text: string): void {
		this.#think('\n');
		// The receipt covers a steer, so the reply fails if that cannot be sent.
		if (kind === 'steer') this.#send(this.prompt.stream.update({kind, text}));
		else this.#update({kind, text});
		this.#endMessage();
	}

	async #askPermission(request: RequestPermissionRequest, withdrawn: AbortSignal): Promise<RequestPermissionResponse> {
		const {asker, offersAlways} = this.settings;
		const call = this.#callOf(request.toolCall.toolCallId);
		const signal = AbortSignal.any([this.#ended.signal, withdrawn]);
		await call.awaitInput();
		const asked = call.addRequest(request.toolCall);
		const whyStale = watchFiles(targetsOf(asked), asked.folder);
		this.check.noteAnswer();
		this.#think('\n');
		// An edit's card waits for the next request, which has the diff.
		if (!asked.outsideFolders) this.#show(call);
		// To a change of mode, "always" means never to ask again about anything.
		const isOnlyOnce = call.kind === 'switch_mode' || (call.kind === 'edit' && this.session.launch.asksForEachEdit);
		const explain = (reason: string): void => this.steering.explain(reason, {endsTurn: call.kind === 'switch_mode'});
		const tell = (text: string): void => this.tell(text);
		const chosen = await askPermission(asked, request.options, {
			offersAlways: offersAlways && !isOnlyOnce,
			alwaysAlso: call.kind === 'edit' ? this.session.kind.editingAlso : undefined,
			ask: async question => {
				try {
					const answer = await asker({question, prompt: this.prompt, signal, tell, explain, whyStale});
					const stale = answer !== 'no' && whyStale();
					return stale ? this.#overrule(stale) : answer;
				} catch (error) {
					if (error instanceof StaleStep) return this.#overrule(error.message);
					throw error;
				}
			},
			tell: text => signal.aborted || tell(text),
		});
		call.isRejected = !chosen?.kind.startsWith('allow');
		this.hasRejected ||= call.isRejected;
		if (!chosen || signal.aborted) return {outcome: {outcome: 'cancelled'}};
		if (chosen.kind === 'allow_always') this.session.noteAlways(call.kind);
		return {outcome: {outcome: 'selected', optionId: chosen.optionId}};
	}

	/** The agent is about to get one more prompt within this reply. What it then says is a new message. */
	beginFollowUp(): void {
		this.hasRejected = false;
		this.check.noteAnswer();
		this.#think('\n');
		this.#endMessage();
	}

	/** Adds a paragraph of our own to the reply's text, which every caller shows. */
	remark(text: string): void {
		this.#send(this.prompt.stream.send(this.#message ? `\n\n${text}` : text));
		this.#message = {isOver: true, endsLine: false};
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
		if (this.#edited.status) this.tell(this.#edited.status);
		this.onChange();
		await this.#sending;
		return this.#failure;
	}

	#overrule(reason: string): 'no' {
		this.steering.explain(reason);
		this.remark(`(Not allowed after all: ${reason})`);
		this.log(`A step was not allowed after all: ${safeLine(reason, 500)}`);
		return 'no';
	}

	#onRetry(reason: string | undefined): void {
		if (this.check.isInMidText) this.remark("(The model's reply broke off here, and starts again.)");
		if (reason) this.tell(`retrying: ${maskSeeds(reason)}`);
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

	#endMessage(): void {
		if (this.#message) this.#message = {...this.#message, isOver: true};
	}

	#think(text: string): void {
		const lines = (this.#thought + text).split('\n');
		this.#thought = (lines.at(-1) ?? '').length < maxThoughtLength ? (lines.pop() ?? '') : '';
		for (const line of lines)
			if (line.trim()) this.#update({kind: 'thought', text: line.trim()}, `thinking: ${line.trim()}`);
	}

	#plan(entries: readonly PlanEntry[]): void {
		this.#update(
			{kind: 'plan', steps: entries.map(({content, status}) => ({text: content, status}))},
			planText(entries),
		);
	}

	/** A caller that takes no updates gets `status` instead, and so does any for whom the update is too large. */
	#update(update: Update, status?: string): void {
		const {stream} = this.prompt;
		const fallBack = (): void => void (status && this.tell(status));
		if (stream.controls.updates) this.#send(stream.update(update).catch(fallBack));
		else fallBack();
	}

	#callOf(id: string): ReportedCall {
		const call = this.#calls.get(id) ?? new this.session.kind.Call(id, this.session.launch.folder);
		this.#calls.set(id, call);
		return call;
	}

	#onCall(update: ToolCallUpdate): void {
		const call = this.#callOf(update.toolCallId);
		call.update(update);
		const {plan} = call;
		if (call.isReadyToShow && !plan) this.#show(call);
		if (!call.isOver) return;
		if (call.isShown) this.#finish(call);
		if (plan) this.#plan(plan);
		this.#calls.delete(call.id);
	}

	#finish(call: ReportedCall): void {
		const isUnasked = call.hasChangedFiles && !call.isAsked && this.session.asksFirst;
		if (call.hasChangedFiles) this.#edited.add(call);
		this.report(isUnasked ? {...call.result, caveat: 'unasked'} : call.result);
		if (!isUnasked) return;
		const files = safeLine(targetsOf(call.toolCall).join(', '), 500) || 'files';
		this.log(`The agent changed ${files} without asking (${this.prompt.stream.id})`);
	}

	#show(call: ReportedCall): void {
		if (call.isShown) return;
		call.isShown = true;
		this.#endMessage();
		this.report(call.card());
	}
}
