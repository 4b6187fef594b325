import {
	CLIENT_CAPABILITIES_META_KEY,
	type ClientCapabilities,
	type ElicitRequestFormParams,
	type InputRequiredResult,
	inputRequired,
	inputResponse,
	type Server,
	type ServerContext,
} from '@modelcontextprotocol/server';
import type {Question} from '../../../core/calls/question.js';
import type {Job} from '../../../core/mcp/job.js';
import type {Jobs} from '../../../core/mcp/jobs.js';
import {safe, safeLine} from '../../../core/text/safe.js';
import {maxTimerMs} from '../../../library/protocol/durations.js';
import {messageOf} from '../../../library/protocol/failure.js';

/** A client gives up on a tool call that keeps coming back for input. The official one does after 10 rounds. */
const maxRounds = 8;

type Reply = {readonly action?: string; readonly content?: Record<string, unknown>};

/** Why a question that was put to the person still waits, and whether the model has heard. */
type Unanswered = {readonly why: string; isReported?: boolean};

const takesForms = ({elicitation}: ClientCapabilities = {}): boolean =>
	elicitation !== undefined && (elicitation.form !== undefined || elicitation.url === undefined);

/** Some clients close a form by themselves when they may not ask, and the reply does not say who did. */
const closedUnanswered = (action?: string): string =>
	`The form was ${action === 'decline' ? 'declined' : 'dismissed'}, by the user or by the client without showing it.`;

/** The form that puts a question to the person. It has no default, so that Enter alone approves nothing. */
function formFor({about}: Job, {query}: Question): ElicitRequestFormParams {
	const files = query.attachments.map(({filename}) => `\nAttached, and not shown here: ${safeLine(filename)}`);
	return {
		message: `The agent ${safeLine(about.address ?? '')} asks:\n\n${safe(query.prompt)}${files.join('')}`,
		requestedSchema: {
			type: 'object',
			properties: {answer: {type: 'string', title: 'Your answer', minLength: 1}},
			required: ['answer'],
		},
	};
}

/**
 * Puts agents' questions to the person at the client. Before MCP 2026-07-28, a server opens a form whenever it likes.
 * Since then, a tool returns the form, and the client calls the tool again with the reply.
 */
export class Person {
	#client?: {readonly server: Server; readonly isLegacy: boolean};
	readonly #forms = new WeakMap<Job, {question: Question; withdraw: AbortController}>();
	readonly #unanswered = new WeakMap<Question, Unanswered>();

	constructor(private readonly jobs: Jobs) {}

	meet(server: Server, era: 'legacy' | 'modern'): void {
		this.#client = {server, isLegacy: era === 'legacy'};
	}

	/** Whether a form for this call is open now. */
	isAnswering(job: Job): boolean {
		return this.#forms.has(job);
	}

	/** Opens a form for the call's next question, and withdraws one whose question is over. */
	update(job: Job): void {
		const form = this.#forms.get(job);
		if (form && !job.questions.includes(form.question)) form.withdraw.abort();
		const {server, isLegacy} = this.#client ?? {};
		const question = this.#nextOf(job);
		if (!form && question && server && isLegacy && takesForms(server.getClientCapabilities()))
			void this.#open(server, job, question);
	}

	/** The form for a tool to return, if the client takes that and a question needs it. */
	formResult(job: Job, {mcpReq}: ServerContext): InputRequiredResult | undefined {
		const question = this.#nextOf(job);
		const round = Number(mcpReq.requestState<string>()?.split(' ')[2] ?? 0) + 1;
		if (!question || !this.#takesFormResults(mcpReq) || round > maxRounds) return undefined;
		return inputRequired({
			inputRequests: {answer: inputRequired.elicit(formFor(job, question))},
			requestState: `${job.id} ${question.number} ${round}`,
		});
	}

	/** If this tool call is the repeat that brings a form's reply, takes that and gives its call. */
	async takeReply({mcpReq}: ServerContext): Promise<Job | undefined> {
		const [id, number] = mcpReq.requestState<string>()?.split(' ') ?? [];
		if (id === undefined) return undefined;
		const job = this.jobs.get(id);
		const question = job.questions.find(each => String(each.number) === number);
		const reply = inputResponse(mcpReq.inputResponses, 'answer');
		if (question) await this.#take(question, reply.kind === 'elicit' ? reply : {});
		return job;
	}

	/** Lets the person be asked again what the model knows to be unanswered. */
	askAgain(job: Job): void {
		for (const question of job.questions)
			if (this.#unanswered.get(question)?.isReported) this.#unanswered.delete(question);
		this.update(job);
	}

	/** Tells the model where a call's question stands. */
	report(job: Job, {mcpReq}: ServerContext): string {
		if (this.isAnswering(job)) return 'The client has the form, and the user has not answered yet. Call wait_agent.';
		const reasons = job.questions.flatMap(question => this.#unanswered.get(question) ?? []);
		for (const reason of reasons) reason.isReported = true;
		if (reasons[0]) return `${reasons[0].why} No answer was sent. wait_agent sends the form again.`;
		return this.#takesFormResults(mcpReq) ? 'Call wait_agent to ask the user.' : 'This client cannot ask the user.';
	}

	#takesFormResults({envelope}: ServerContext['mcpReq']): boolean {
		const declared: Record<string, unknown> = envelope ?? {};
		return !this.#client?.isLegacy && takesForms(declared[CLIENT_CAPABILITIES_META_KEY] as ClientCapabilities);
	}

	#nextOf(job: Job): Question | undefined {
		return job.questions.find(question => !this.#unanswered.has(question));
	}

	// The form belongs to no tool call, since a person may take longer than a client waits for one.
	async #open(server: Server, job: Job, question: Question): Promise<void> {
		const withdraw = new AbortController();
		this.#forms.set(job, {question, withdraw});
		try {
			const request = {method: 'elicitation/create', params: formFor(job, question)} as const;
			await this.#take(question, await server.request(request, {signal: withdraw.signal, timeout: maxTimerMs}));
		} catch (error) {
			if (!withdraw.signal.aborted)
				this.#unanswered.set(question, {why: `The client could not ask the user: ${safeLine(messageOf(error))}.`});
		}

		this.#forms.delete(job);
		this.jobs.changed(job);
	}

	async #take(question: Question, {action, content}: Reply): Promise<void> {
		const answer = content?.answer;
		try {
			if (action === 'accept' && typeof answer === 'string') await question.answer(answer);
			else this.#unanswered.set(question, {why: closedUnanswered(action)});
		} catch (error) {
			this.#unanswered.set(question, {why: messageOf(error)});
		}
	}
}
