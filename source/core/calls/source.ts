import {type PromptOptions, prompt} from '../../library/caller/prompt.js';
import type {PromptEvent, PromptStream} from '../../library/caller/prompt-stream.js';
import {checkAttachmentsOk, payloadLimit} from '../../library/caller/request.js';
import {settingsOf} from '../../library/connection/connect.js';
import type {Agent} from '../../library/protocol/agent.js';
import {type Controls, controlsExtension} from '../../library/protocol/controls.js';
import {newCallId} from '../../library/protocol/extensions.js';
import type {BusConnection} from '../bus/bus.js';
import {type FileToSend, readFiles} from '../files/attachments.js';
import {isPerson} from '../fleet/person.js';
import {isKeeping, notKeeping} from '../kept/setting.js';
import type {CallFile} from './events.js';

/** What a person has written and not sent yet. Its files are read only when it goes. */
export type Outgoing = {
	readonly text: string;
	readonly files: readonly FileToSend[];
	/** What it asks of a coding agent beside its words, such as to run a command. */
	readonly controls?: Controls;
};

/** A request that has gone out, and wherever its reply comes from. */
export type CallSource = {
	readonly id: string;
	readonly text: string;
	readonly files: readonly CallFile[];
	/** Whether a stream keeps the reply, so that it can be taken up again by its ID. */
	readonly isKept?: boolean;
	readonly warning?: string;
	/** A loop over it ends normally only if the reply was complete. */
	readonly reply: AsyncIterable<PromptEvent> &
		Pick<PromptStream, 'stop'> &
		Partial<Pick<PromptStream, 'canCancel' | 'cancel' | 'steer'>>;
};

/** The bytes that a request with files may take. Throws if the agent takes none. */
export function fileLimit({nc}: BusConnection, agent: Agent): number {
	checkAttachmentsOk(agent);
	return payloadLimit(nc, agent);
}

export type SendOptions = Omit<PromptOptions, 'tracker' | 'attachments'> & {
	/** Fails rather than send a prompt whose reply would not be kept. */
	readonly mustKeep?: boolean;
};

/** Sends a prompt, whose reply a stream keeps too if that is switched on. If this rejects, nothing was sent. */
export async function sendPrompt(
	connection: BusConnection,
	agent: Agent,
	{text, files, controls}: Outgoing,
	given: SendOptions = {},
): Promise<CallSource> {
	const {nc, tracker} = connection;
	const attachments = files.length > 0 ? readFiles(files, fileLimit(connection, agent)) : [];
	const id = given.callId ?? newCallId();
	const callId = agent.prompt?.extensions.length ? id : given.callId;
	const extras = {...given.extras, ...(controls && {[controlsExtension]: controls})};
	// A person's own prompt is no part of a traced request that is waiting in their inbox.
	const options = {...given, extras, attachments, tracker, callId, trace: given.trace ?? false};
	const request = {id, text, files: attachments.map(file => ({...file, isOurs: true}))};
	const settings = settingsOf(nc);
	// A captured subject always has a listener, so a person could no longer see that their caller had left.
	if ((given.mustKeep || !isPerson(agent)) && isKeeping(settings)) {
		const {sendKept} = await import('../kept/calls.js');
		return {...request, ...(await sendKept(connection, settings, agent, {...options, text}))};
	}

	if (given.mustKeep) throw notKeeping();
	return {...request, reply: await prompt(nc, agent, text, options)};
}
