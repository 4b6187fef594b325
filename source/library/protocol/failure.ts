/**
 * - `agent`: the agent answered with an error.
 * - `invalid`: a bad setting, file or request. Nothing was sent.
 * - `unreachable`: the server or the agent cannot be reached.
 * - `incomplete`: a reply began, or may have, and did not arrive whole.
 */
export type FailureKind = 'agent' | 'invalid' | 'unreachable' | 'incomplete';

/**
 * Why, where a caller may want to act on it. Never test a message.
 * - `no server`: nothing at the address speaks NATS. `login`: the server refused the login.
 * - `disconnected`: the connection is down, so nothing was sent. `denied`: the server refused a subject.
 * - `no responders`: nobody listens on the agent's subject. `stopped`: we stopped listening.
 * - `cancelled`: the agent confirmed a cancel. `not whole`: the agent's own account of its reply is not what arrived.
 * - `gap`: part of the reply may have been lost, and cannot be had again.
 */
export type FailureReason =
	'no server' | 'login' | 'disconnected' | 'denied' | 'no responders' | 'stopped' | 'cancelled' | 'not whole' | 'gap';

/** An expected failure. Its message is written for a person, names the remedy and holds no secret. */
export class Failure extends Error {
	override readonly name: string = 'Failure';

	constructor(
		readonly kind: FailureKind,
		message: string,
		readonly reason?: FailureReason,
	) {
		super(message);
	}
}

/** The error that an agent ended its reply with (§9). Its text is the agent's, so treat it as untrusted. */
export class AgentError extends Failure {
	override readonly name = 'AgentError';

	constructor(
		readonly code: number,
		readonly description: string,
		/** The error's JSON body, with extras such as `retry_after_s`. */
		readonly details: Readonly<Record<string, unknown>> = {},
	) {
		super(
			'agent',
			`error ${code}: ${description}`,
			code === 409 && details.error === 'cancelled' ? 'cancelled' : undefined,
		);
	}
}

/** The codes that §9 allows an agent. */
export type ErrorCode = 400 | 401 | 403 | 404 | 409 | 429 | 500;

/** Thrown by a host to refuse a request. Unlike any other exception's, its text goes to the caller. */
export class RequestRejectedError extends Error {
	override readonly name: string = 'RequestRejectedError';
	/** A few words for the statistics, which anyone on the bus may read. Without them, those give only the code. */
	publicCause?: string;

	constructor(
		readonly code: ErrorCode,
		message: string,
		/** Extras for the error's JSON body, such as `retry_after_s`. */
		readonly details: Readonly<Record<string, unknown>> = {},
	) {
		super(message);
	}
}

/** An error 500 whose cause may be published. `publicCause` must hold nothing of a request or a reply. */
export const publicFailure = (
	publicCause: string,
	message = publicCause,
	details?: Record<string, unknown>,
): RequestRejectedError => Object.assign(new RequestRejectedError(500, message, details), {publicCause});

/** A message that breaks the wire format. */
export class ProtocolError extends RequestRejectedError {
	override readonly name = 'ProtocolError';

	constructor(message: string) {
		super(400, message);
	}
}

/** Throws for an unknown option, since a misspelt one could leave a service open, or drop a condition of an approval. */
export function checkOptionNames(taker: string, options: object, names: readonly string[]): void {
	const unknown = Object.keys(options).find(name => !names.includes(name));
	if (unknown) throw new Failure('invalid', `${taker} has no option "${unknown}". It takes ${names.join(', ')}.`);
}

/** A callback of the wrong type would otherwise fail only at the first request, or be passed over. */
export function checkFunctions(callbacks: Readonly<Record<string, unknown>>): void {
	for (const [name, value] of Object.entries(callbacks))
		if (value !== undefined && typeof value !== 'function') throw new Failure('invalid', `${name} must be a function.`);
}

export const messageOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

/** What `work` gives, or nothing if it throws. `onError` then hears why. */
export function attempt<T>(work: () => T, onError?: (error: unknown) => void): T | undefined {
	try {
		return work();
	} catch (error) {
		onError?.(error);
		return undefined;
	}
}
