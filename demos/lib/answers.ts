import type {PromptStream} from 'agent-console';

/** A person's whole reply. It rejects if they decline, if the reply is cut short, or if the signal aborts. */
export async function readReply(reply: PromptStream, signal: AbortSignal): Promise<string> {
	const stop = (): void => reply.stop();
	signal.addEventListener('abort', stop);
	let text = '';
	try {
		signal.throwIfAborted();
		for await (const event of reply) {
			if (event.type === 'response') text += event.text;
			// They may ask back, and would otherwise wait for us while we wait for them.
			if (event.type === 'query') await event.query.answer('I am a script, and know no more. Reply yes or no.');
		}

		signal.throwIfAborted();
		return text;
	} finally {
		signal.removeEventListener('abort', stop);
		stop();
	}
}
