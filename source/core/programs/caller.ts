// Whether a prompt's caller is still there.
import type {ResponseStream} from '../../library/host/response-stream.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';

const probeMs = 2000;

/** True only if the server says that nobody listens for the reply. */
export const hasLeft = async (stream: ResponseStream): Promise<boolean> =>
	(await stream.probe().catch(() => 'unconfirmed')) === 'not delivered';

/**
 * Runs a wait for people, with a signal that is also aborted once the caller has gone. One that is only reconnecting
 * looks the same as one that left, so it has `graceMs` to come back.
 */
export async function whileCallerStays<T>(
	{stream}: {readonly stream: ResponseStream},
	signal: AbortSignal,
	wait: (signal: AbortSignal) => Promise<T>,
	graceMs = 16_000,
): Promise<T> {
	const left = new AbortController();
	let absentMs = 0;
	const probe = async (): Promise<void> => {
		absentMs = (await hasLeft(stream)) ? absentMs + probeMs : 0;
		if (absentMs >= graceMs) left.abort(new RequestRejectedError(409, 'The caller has gone.'));
	};

	const probing = setInterval(probe, probeMs);
	try {
		return await stream.waitFor(wait(AbortSignal.any([signal, left.signal])));
	} finally {
		clearInterval(probing);
	}
}
