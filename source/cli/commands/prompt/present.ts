import type {Call} from '../../../core/calls/call.js';
import {Failure} from '../../../library/protocol/failure.js';
import {interruptedBy, onInterrupt} from '../../script/interrupts.js';
import {outputFailure, outputLost} from '../../script/output.js';
import {Answerer} from './answerer.js';
import {Expectation} from './expectation.js';
import type {Reporter} from './reporter.js';

/** How long an agent has to confirm a cancel. A second Ctrl+C does not wait. */
const cancelMs = 10_000;

type Options = {readonly answer?: string; readonly expect?: string; readonly isStdinUsed: boolean};

/** Presents a call to its end. It returns only where exit code 0 is deserved, and throws the reason otherwise. */
export async function present(call: Call, reporter: Reporter, options: Options): Promise<void> {
	const expectation = options.expect === undefined ? undefined : new Expectation(options.expect);
	let left: {failure?: Failure} | undefined;
	const leave = (failure?: Failure): void => {
		if (call.log.ending) return;
		left = {failure};
		call.stopListening();
	};

	// A gate's verdict does not depend on anyone reading it, so it listens on for as long as it could pass.
	const leaveIfUnread = (): void => {
		if (outputLost.aborted && (!expectation || expectation.isHopeless || outputFailure())) leave(outputFailure());
	};

	const answerer = new Answerer({...options, onStuck: leave});
	outputLost.addEventListener('abort', leaveIfUnread);
	call.log.read(event => {
		const question = 'query' in event ? call.question(event.query) : undefined;
		reporter.event(event, question);
		if (event.type === 'text') expectation?.push(event.text);
		if (event.type === 'query' && question) answerer.add(question);
		leaveIfUnread();
	});
	const heedSignals = onInterrupt(() => {
		// Only Ctrl+C means "do not go on". After any other signal the agent runs on, as it does after a crash.
		if (interruptedBy() === 'SIGINT') call.interrupt('The caller was interrupted.');
		else call.stopListening();
		setTimeout(() => call.stopListening(), cancelMs).unref();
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
	if (failure) throw failure;
	if (!expectation) return;
	if (!expectation.isMet) throw new Failure('agent', 'The reply is not the --expect text.');
	if (call.hasSkipped)
		throw new Failure('incomplete', 'Part of the reply was unreadable, so it cannot count as expected.');
}
