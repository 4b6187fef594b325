import {type PromptOptions, prompt} from '../../library/caller/prompt.js';
import type {PromptEvent, PromptStream} from '../../library/caller/prompt-stream.js';
import {checkAttachmentsOk, payloadLimit} from '../../library/caller/request.js';
import type {Agent} from '../../library/protocol/agent.js';
import {newCallId} from '../../library/protocol/extensions.js';
import type {BusConnection} from '../bus/bus.js';
import {type FileToSend, readFiles} from '../files/attachments.js';
import type {CallFile} from './events.js';

/** What a person has written and not sent yet. Its files are read only when it goes. */
export type Outgoing = {readonly text: string; readonly files: readonly FileToSend[]};

/** A request that has gone out, and wherever its reply comes from. */
export type CallSource = {
	readonly id: string;
	readonly text: string;
	readonly files: readonly CallFile[];
	/** A loop over it ends normally only if the reply was complete. */
	readonly reply: AsyncIterable<PromptEvent> &
		Pick<PromptStream, 'stop'> &
		Partial<Pick<PromptStream, 'canCancel' | 'cancel'>>;
};

/** The bytes that a request with files may take. Throws if the agent takes none. */
export function fileLimit({nc}: BusConnection, agent: Agent): number {
	checkAttachmentsOk(agent);
	return payloadLimit(nc, agent);
}

/** Sends a prompt, and takes its reply from a live subscription. If this rejects, nothing was sent. */
export async function sendPrompt(
	connection: BusConnection,
	agent: Agent,
	{text, files}: Outgoing,
	options: Omit<PromptOptions, 'tracker' | 'attachments'> = {},
): Promise<CallSource> {
	const attachments = files.length > 0 ? readFiles(files, fileLimit(connection, agent)) : [];
	const reply = await prompt(connection.nc, agent, text, {...options, attachments, tracker: connection.tracker});
	return {
		id: reply.request.callId ?? newCallId(),
		text,
		files: attachments.map(file => ({...file, isOurs: true})),
		reply,
	};
}
