import {safeLine} from '../../core/text/safe.js';
import {prompt} from '../../library/caller/prompt.js';
import type {PromptEvent, PromptStream} from '../../library/caller/prompt-stream.js';
import type {Query} from '../../library/caller/query.js';
import type {Agent} from '../../library/protocol/agent.js';
import type {Attachment} from '../../library/protocol/envelope.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import type {Turn, Verdict} from '../transcript/turn.js';
import {WireLog} from '../transcript/wire-log.js';
import {Question} from './question.js';
import {noteOf} from './received-files.js';
import {Recorder} from './recorder.js';
import type {Services} from './services.js';

type Listeners = {
	onOutput(): void;
	/** It has ended or stalled, and may be called again if it resumes. `isUnsent` means that no agent got it. */
	onRest(turn: Turn, isUnsent: boolean): void;
};

/** One prompt of ours while its stream is open: it feeds the turn, and holds the questions. */
export class LiveTurn {
	questions: Question[] = [];

	/** Rejects if nothing was sent. */
	static async start(
		services: Services,
		agent: Agent,
		{text, attachments}: {text: string; attachments: readonly Attachment[]},
		listeners: Listeners,
	): Promise<LiveTurn> {
		const {nc, tracker} = services.bus.require();
		const wire = new WireLog();
		const stream = await prompt(nc, agent, text, {
			attachments,
			tracker,
			outlastStalls: true,
			onMessage: message => wire.add(message, wire.first.length === 0, performance.now()),
		});
		const recorder = new Recorder(services, agent.address, {type: 'prompt', text, files: attachments.map(noteOf)});
		recorder.turn.wire = wire;
		return new LiveTurn(services, agent, stream, recorder, listeners);
	}

	private constructor(
		private readonly services: Services,
		private readonly agent: Agent,
		private readonly stream: PromptStream,
		private readonly recorder: Recorder,
		private readonly listeners: Listeners,
	) {}

	get turn(): Turn {
		return this.recorder.turn;
	}

	async follow(): Promise<void> {
		try {
			for await (const event of this.stream) if (!this.turn.ending) this.#take(event);
			this.#end({outcome: 'complete', text: ''});
		} catch (error) {
			if (!(error instanceof Failure)) throw error;
			const outcome = error.kind === 'incomplete' ? 'incomplete' : 'error';
			this.#end({outcome, text: messageOf(error).slice(0, 4000)}, error.kind === 'unreachable');
		}
	}

	stop(): void {
		this.#end(this.turn.interruption ?? {outcome: 'stopped listening', text: 'The agent may still be working.'});
		this.stream.stop();
	}

	#take(event: PromptEvent): void {
		const {recorder, turn} = this;
		switch (event.type) {
			case 'response':
				recorder.text(event.text);
				recorder.receive(event.attachments);
				this.listeners.onOutput();
				break;
			case 'status':
				if (!turn.isAcknowledged) this.services.changed();
				turn.isAcknowledged = true;
				if (event.status !== 'ack') recorder.record({type: 'status', text: event.status});
				break;
			case 'query':
				this.#ask(event.query);
				break;
			case 'gap':
			case 'warning':
				recorder.record({type: event.type, text: event.message});
				break;
			case 'stalled':
				recorder.flush();
				turn.interruption = {outcome: 'stalled', text: event.message};
				if (event.isAgentGone) for (const question of this.questions) question.expire();
				this.listeners.onRest(turn, false);
				break;
			case 'resumed':
				turn.interruption = undefined;
				for (const question of this.questions) question.revive();
				this.services.changed();
		}
	}

	#ask(query: Query): void {
		const {recorder, services} = this;
		const part = this.turn.query(recorder.query(query.prompt));
		recorder.receive(query.attachments);
		this.listeners.onOutput();
		services.alert(`${safeLine(this.agent.address, 80)} asks a question`);
		if (!part) return;
		if (query.canAnswer) {
			this.questions = [
				...this.questions.filter(each => !each.isAnswered),
				new Question(services, recorder, query, part),
			];
		} else recorder.record({type: 'answer', query: part.number, outcome: 'unanswerable', text: ''});
	}

	#end(verdict: Verdict, isUnsent = false): void {
		if (this.turn.ending) return;
		for (const question of this.questions) question.expire();
		this.recorder.record({type: 'end', ...verdict});
		this.listeners.onRest(this.turn, isUnsent);
	}
}
