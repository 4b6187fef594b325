import type {InputRequiredResult, ServerContext} from '@modelcontextprotocol/server';
import {checkApproval} from '../../../core/approvals/approval.js';
import {Call} from '../../../core/calls/call.js';
import {fileLimit, sendPrompt} from '../../../core/calls/source.js';
import {type FileToSend, readFiles} from '../../../core/files/attachments.js';
import {ApprovalJob} from '../../../core/mcp/approval-job.js';
import {agentAt, describeFleet} from '../../../core/mcp/fleet.js';
import type {Job, ToolReport} from '../../../core/mcp/job.js';
import {Jobs} from '../../../core/mcp/jobs.js';
import {cancelPatienceMs, PromptJob} from '../../../core/mcp/prompt-job.js';
import type {Roots} from '../../../core/mcp/roots.js';
import type {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import {maxPayloadOf} from '../../../library/connection/delivery.js';
import {defaultDecisionMs} from '../../../library/protocol/durations.js';
import {Failure, messageOf} from '../../../library/protocol/failure.js';
import {listOf} from '../../arguments/trust-flags.js';
import {durationOf} from '../../arguments/values.js';
import type {BusAccess} from './bus-access.js';
import type {ArgumentsOf} from './definitions.js';
import {Person} from './person.js';

export type ToolSettings = {
	readonly trusted: TrustedKeys;
	readonly askingKey?: string;
	readonly modelMayAnswer: boolean;
	readonly maxWaitMs: number;
	readonly timeLimitMs: number;
};

/** One use of a tool. It must return by `deadline`, on the monotonic clock. */
export type Use = {
	readonly context: ServerContext;
	readonly deadline: number;
	/** Set if the client is repeating it with the person's reply, so that its work must not be done again. */
	readonly resumed?: Job;
};

export type ToolOutcome = ToolReport | InputRequiredResult;

const notYours = 'Only the user may answer, unless they start this server with --model-may-answer.';

export function withWarnings(report: ToolReport, more: readonly string[] = []): ToolReport {
	return more.length > 0 ? {...report, warnings: [more, report.warnings ?? []].flat()} : report;
}

/** What each tool does. A `Failure` is a refusal: nothing was sent. */
export class Tools {
	readonly jobs: Jobs = new Jobs(job => this.person.update(job));
	readonly person: Person = new Person(this.jobs);

	constructor(
		private readonly access: BusAccess,
		private readonly roots: Roots,
		private readonly settings: ToolSettings,
	) {}

	async discover_agents(filter: ArgumentsOf<'discover_agents'>): Promise<ToolOutcome> {
		return describeFleet(await this.access.connection(), filter);
	}

	async prompt_agent(given: ArgumentsOf<'prompt_agent'>, use: Use): Promise<ToolOutcome> {
		const {address, prompt, attachments = [], conversation, label, wait = true} = given;
		const start = async (): Promise<Job> => {
			const connection = await this.access.connection();
			// A broken key list is refused before anything is sent.
			this.settings.trusted.load();
			const agent = await agentAt(connection, address, this.settings.trusted);
			const files = attachments.map(file => this.#inspect(file, fileLimit(connection, agent)));
			use.context.mcpReq.signal.throwIfAborted();
			const call = new Call(await sendPrompt(connection, agent, {text: prompt, files}, {conversation}));
			return new PromptJob(call, {
				...this.settings,
				address: agent.prompt?.subject ?? address,
				label,
				isBlocking: wait,
			});
		};

		return this.#follow(use.resumed ?? (await this.jobs.add(start)), use, wait);
	}

	async wait_agent({call_ids, timeout_ms}: ArgumentsOf<'wait_agent'>, use: Use): Promise<ToolOutcome> {
		const {jobs, warnings} = this.jobs.find(call_ids);
		if (!use.resumed && timeout_ms !== 0) for (const job of jobs) this.person.askAgain(job);
		const deadline = Math.min(use.deadline, performance.now() + (timeout_ms ?? Number.POSITIVE_INFINITY));
		await this.#wait(jobs, {...use, deadline});
		const job = jobs.find(each => this.#isReady(each)) ?? jobs.find(({state}) => state !== 'running');
		if (!job) return {state: 'running', call_ids: jobs.map(({id}) => id), warnings};
		const others = jobs.filter(each => each !== job);
		const remaining = others.filter(({endedAt}) => !endedAt).map(({id}) => id);
		// A model that waits until nothing remains would never collect these.
		const ended = others.filter(({endedAt}) => endedAt).map(({id}) => id);
		const rest = {remaining, ...(ended.length > 0 && {also_ended: ended})};
		return this.person.formResult(job, use.context) ?? withWarnings({...this.#resultOf(job, use), ...rest}, warnings);
	}

	async answer_agent({call_id, answer, wait}: ArgumentsOf<'answer_agent'>, use: Use): Promise<ToolOutcome> {
		if (!this.settings.modelMayAnswer) throw new Failure('invalid', `Nothing was sent. ${notYours}`);
		const job = this.jobs.get(call_id);
		if (!(job instanceof PromptJob)) throw new Failure('invalid', 'Only the people who were asked can decide this.');
		if (!use.resumed) {
			const question = job.questions.find(each => each === job.shown);
			if (!question) throw new Failure('invalid', 'No question that you have seen is open. See wait_agent.');
			await question.answer(answer);
		}

		return this.#follow(job, use, wait ?? job.options.isBlocking);
	}

	async cancel_agent({call_ids}: ArgumentsOf<'cancel_agent'>): Promise<ToolOutcome> {
		const cancel = async (id: string): Promise<ToolReport> => {
			const job = this.jobs.get(id);
			await this.#cancel(job);
			return job.collect();
		};

		return {
			calls: await Promise.all(call_ids.map(id => cancel(id).catch(error => ({call_id: id, error: messageOf(error)})))),
		};
	}

	async list_agent_calls(): Promise<ToolOutcome> {
		const calls = this.jobs.all.map(({id, about, state, startedAt, endedAt}) => ({
			call_id: id,
			...about,
			state,
			started_at: startedAt,
			ended_at: endedAt,
		}));
		return {calls};
	}

	async confirm_with_people(
		{text, attachments: named = [], from, need, within}: ArgumentsOf<'confirm_with_people'>,
		use: Use,
	): Promise<ToolOutcome> {
		const {trusted, askingKey} = this.settings;
		const policy = {from: listOf(from, '`from`'), need};
		checkApproval({policy, trusted});
		const withinMs = durationOf(within, 'within') ?? defaultDecisionMs;
		const start = async (): Promise<Job> => {
			const connection = await this.access.connection();
			const limit = maxPayloadOf(connection.nc);
			const files = named.map(file => this.#inspect(file, limit));
			const attachments = readFiles(files, limit);
			use.context.mcpReq.signal.throwIfAborted();
			return ApprovalJob.start(connection, {text, attachments, policy, trusted, askingKey, withinMs});
		};

		return this.#follow(await this.jobs.add(start), use, true);
	}

	#inspect(file: string, limit: number): FileToSend {
		const returned = this.jobs.all.flatMap(({folder}) => folder.files);
		return this.roots.inspect(file, limit, returned);
	}

	#cancel(job: Job): Promise<void> {
		return job.cancel('the assistant cancelled it', Math.min(cancelPatienceMs, this.settings.maxWaitMs));
	}

	#isReady(job: Job): boolean {
		return job.endedAt !== undefined || (job.state === 'input_required' && !this.person.isAnswering(job));
	}

	#wait(jobs: readonly Job[], {deadline, context}: Use): Promise<void> {
		const isAnyReady = (): boolean => jobs.some(job => this.#isReady(job));
		return this.jobs.until(isAnyReady, deadline - performance.now(), context.mcpReq.signal);
	}

	/** A client that abandons the wait gets no result, so the call ends with it. */
	async #follow(job: Job, use: Use, waits: boolean): Promise<ToolOutcome> {
		if (waits) await this.#wait([job], use);
		if (use.context.mcpReq.signal.aborted) await this.#cancel(job);
		return this.person.formResult(job, use.context) ?? this.#resultOf(job, use);
	}

	#resultOf(job: Job, {context}: Use): ToolReport {
		if (job.state === 'running') return {...job.collect(), note: 'It goes on. Call wait_agent for the result.'};
		if (job.state !== 'input_required') return job.collect();
		const choice = this.settings.modelMayAnswer ? 'You may answer with answer_agent.' : notYours;
		return {...job.collect(), note: `${this.person.report(job, context)} ${choice} cancel_agent ends the call.`};
	}
}
