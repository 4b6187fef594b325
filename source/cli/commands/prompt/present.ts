import type {Call} from '../../../core/calls/call.js';
import type {Question} from '../../../core/calls/question.js';
import {AgentError, Failure} from '../../../library/protocol/failure.js';
import type {ReplyOptions} from '../../arguments/reply-flags.js';
import {interruptedBy, onInterrupt} from '../../script/interrupts.js';
import {note, outputFailure, outputLost} from '../../script/output.js';
import {Answerer} from './answerer.js';
import {Expectation} from './expectation.js';
import {Reporter} from './reporter.js';

/** How long an agent has to confirm a cancel. A second Ctrl+C does not wait. */
const cancelMs = 10_000;
/** The same after another signal, or once the reader has gone. Nobody is watching then, and a supervisor may soon kill us. */
const partingMs = 2000;

type Options = {
	readonly answer?: string;
	readonly expect?: string;
	readonly isStdinUsed: boolean;
	readonly isResumed?: boolean;
};

/** What the stream lacked when `resume` read it, it will lack the next time too. */
const mayReadMore = ({kind, reason}: Failure, {isResumed}: Options): boolean =>
	kind === 'incomplete' && !(isResumed && (reason === 'gap' || reason === 'not whole'));

/** Runs a command that follows a reply, so that its last word is said however it ends. */
export async function reporting(options: ReplyOptions, work: (reporter: Reporter) => Promise<void>): Promise<number> {
	const reporter = new Reporter(options);
	try {
		await work(reporter);
	} catch (error) {
		reporter.end(error);
		throw error;
	}

	reporter.end();
	return 0;
}

/** Presents a call to its end. It returns only where exit code 0 is deserved, and throws the reason otherwise. */
export async function present(call: Call, reporter: Reporter, options: Options): Promise<void> {
	const expectation = options.expect === undefined ? undefined : new Expectation(options.expect);
	let left: {failure?: Failure} | undefined;
	/** An agent must not work on for a caller that has gone, unless its reply is kept for another. */
	const abandon = (reason: string): void => {
		if (call.isKept) call.stopListening();
		else void call.cancel(reason, partingMs);
	};

	const leave = (failure?: Failure): void => {
		if (left || call.log.ending) return;
		left = {failure};
		abandon('The caller has stopped listening.');
	};

	// A gate's verdict does not depend on anyone reading it, so it listens on for as long as it could pass.
	const leaveIfUnread = (): void => {
		if (outputLost.aborted && (!expectation || expectation.isHopeless || outputFailure())) leave(outputFailure());
	};

	const answerer = new Answerer({...options, onStuck: leave});
	const unasked: Question[] = [];
	let hasBegun = false;
	let wasQueued = false;
	outputLost.addEventListener('abort', leaveIfUnread);
	const heedSignals = onInterrupt(() => {
		if (interruptedBy() === 'SIGINT') call.interrupt('The caller was interrupted.', cancelMs);
		else abandon('The caller was told to end.');
	});
	call.log.read(event => {
		const question = 'query' in event ? call.question(event.query) : undefined;
		reporter.event(event, question);
		if (event.type === 'text') expectation?.push(event.text);
		if (event.type === 'query' && question && !question.query.wasAnswered) unasked.push(question);
		// In a reply that is being read back, a question may be long over.
		if (!call.isBehind || event.type === 'end') for (const each of unasked.splice(0)) answerer.add(each);
		if (event.type === 'change' && call.isBehind && hasBegun)
			note('Cut off from the reply, which is kept. Catching up…');
		if (call.progress === 'queued' && !wasQueued) note('Queued: the agent is busy with earlier prompts.');
		wasQueued ||= call.progress === 'queued';
		hasBegun ||= event.type === 'text' || event.type === 'status';
		leaveIfUnread();
	});
	await call.ended;
	heedSignals();
	await answerer.close();

	if (interruptedBy() && call.log.ending?.outcome !== 'complete') {
		if (call.failure?.reason === 'cancelled')
			throw new Failure('incomplete', 'The agent confirms that it cancelled.', 'cancelled');
		throw new Failure('incomplete', 'Stopped listening. The agent may still be working.', 'stopped');
	}

	const failure = (left ? left.failure : call.failure) ?? call.questionFailure ?? reporter.saveFailure;
	if (call.isKept && failure && mayReadMore(failure, options))
		note(`To read this reply again, run: agent-console resume ${call.log.id}`);
	// The host has refused a --set, so the agent never had the prompt.
	if (failure instanceof AgentError && /^not_(?:offered|confirmed)$/.test(`${failure.details.error}`))
		throw new Failure('invalid', `Nothing was sent to the agent: ${failure.description}`);
	if (failure) throw failure;
	if (!expectation) return;
	if (!expectation.isMet) throw new Failure('agent', 'The reply is not the --expect text.');
	if (call.hasSkipped)
		throw new Failure('incomplete', 'Part of the reply was unreadable, so it cannot count as expected.');
}
