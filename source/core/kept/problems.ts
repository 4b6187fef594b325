import {JetStreamApiCodes, JetStreamApiError} from '@nats-io/jetstream';
import {denial} from '../../library/connection/denial.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';

/** The stream does not exist. */
export class NoStream extends Failure {
	constructor() {
		super('invalid', 'The stream that keeps replies has been deleted. Make a new one with: agent-console keep on');
	}
}

/** JetStream did not answer, as while a cluster chooses a leader. It may in a moment. */
export class NoAnswer extends Failure {
	constructor(detail: string) {
		super('unreachable', `JetStream did not answer (${safeLine(detail)}). Try again in a moment.`);
	}
}

/** Nobody serves JetStream's API, which in a cluster can also be for a moment. */
export class NoJetStream extends Failure {
	constructor() {
		super(
			'invalid',
			'Keeping replies needs JetStream, which is off on this server or for this account. Ask the operator to enable it.',
		);
	}
}

type Thrown = Error & {operation?: 'publish' | 'subscription'; subject?: string; cause?: unknown};

/** Puts an error of the JetStream client in words that name the remedy. */
export function explainJetStream(error: unknown): Failure {
	if (error instanceof Failure) return error;
	for (let cause = error as Thrown | undefined; cause; cause = cause.cause as Thrown | undefined) {
		if (cause.operation && cause.subject) return denial(cause.operation, cause.subject);
		if (cause.name === 'JetStreamNotEnabled') return new NoJetStream();
	}

	if (!(error instanceof JetStreamApiError) || error.status === 503) return new NoAnswer(messageOf(error));
	if (error.code === JetStreamApiCodes.StreamNotFound) return new NoStream();
	return new Failure(
		'invalid',
		`JetStream refused: ${safeLine(error.message)}. Ask for less, or ask the operator for more room.`,
	);
}

export const explained = <T>(work: Promise<T>): Promise<T> =>
	work.catch((error: unknown) => {
		throw explainJetStream(error);
	});
