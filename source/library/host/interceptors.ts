import type {Headers} from '../connection/messages.js';
import type {Sender} from '../identity/sender.js';
import type {Envelope} from '../protocol/envelope.js';

export type RequestContext = {
	/** The ID that `ps` shows, and that `cancel` takes. */
	readonly id: string;
	readonly envelope: Envelope;
	readonly sender: Sender;
	/** The SHA-256 by which receipts name the request, if it has a call ID. */
	readonly digest?: string;
	readonly subject: string;
	readonly headers: Headers;
};

/** Runs around a prompt, before its ack. It calls `next()` once, or throws first to refuse the prompt. */
export type Interceptor = (context: RequestContext, next: () => Promise<void>) => void | Promise<void>;

/** Settles as `handle` did if that was reached. What interceptors do afterwards cannot change the reply. */
export async function intercept(
	interceptors: readonly Interceptor[],
	context: RequestContext,
	handle: () => Promise<void>,
	onError: (error: unknown) => void,
): Promise<void> {
	const [interceptor, ...inner] = interceptors;
	if (!interceptor) return handle();

	let rest: Promise<void> | undefined;
	let isOver = false;
	const next = (): Promise<void> => {
		if (rest || isOver) throw new Error('An interceptor must call next() exactly once, before it returns.');
		rest = intercept(inner, context, handle, onError);
		// Awaited below, perhaps only after it has rejected.
		rest.catch(() => {});
		return rest;
	};

	try {
		await interceptor(context, next);
	} catch (error) {
		if (!rest) throw error;
		await rest;
		onError(error);
	} finally {
		isOver = true;
	}

	if (!rest) throw new Error('An interceptor returned without calling next().');
	return rest;
}
