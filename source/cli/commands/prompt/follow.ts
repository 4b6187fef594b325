import type {PromptStream} from '../../../library/caller/prompt-stream.js';
import {Failure} from '../../../library/protocol/failure.js';
import {outputFailure, outputLost} from '../../script/output.js';
import {Expectation} from './expectation.js';
import {Questions} from './questions.js';
import type {Reporter} from './reporter.js';

type FollowOptions = {readonly answer?: string; readonly expect?: string; readonly isStdinUsed: boolean};

/** Follows a reply to its end. It returns only where exit code 0 is deserved, and throws the reason otherwise. */
export async function follow(stream: PromptStream, reporter: Reporter, options: FollowOptions): Promise<void> {
	const expectation = options.expect === undefined ? undefined : new Expectation(options.expect);
	let left: {failure?: Failure} | undefined;
	const leave = (failure?: Failure): void => {
		left ??= {failure};
		stream.stop();
	};

	// A gate's verdict does not depend on anyone reading it, so it listens on for as long as it could pass.
	const leaveIfUnread = (): void => {
		if (outputLost.aborted && (!expectation || expectation.isHopeless || outputFailure())) leave(outputFailure());
	};

	const questions = new Questions({...options, reporter, onStuck: leave});
	outputLost.addEventListener('abort', leaveIfUnread);
	let error: unknown;
	try {
		for await (const event of stream) {
			reporter.event(event);
			if (event.type === 'response') expectation?.push(event.text);
			if (event.type === 'query') questions.add(event.query);
			leaveIfUnread();
		}
	} catch (thrown) {
		error = left ? left.failure : thrown;
	}

	const unanswered = await questions.close();
	const failure = error ?? unanswered ?? reporter.saveFailure;
	if (failure) throw failure;
	if (expectation && !expectation.isMet) throw new Failure('agent', 'The reply is not the --expect text.');
}
