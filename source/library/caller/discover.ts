import type {NatsConnection} from '@nats-io/transport-node';
import {Gathering} from '../connection/gathering.js';
import {exchange, type Message} from '../connection/messages.js';
import {type Agent, decodeAgent} from '../protocol/agent.js';
import {isVisitor} from '../protocol/extensions.js';
import {Failure} from '../protocol/failure.js';
import {serviceSubject} from '../protocol/subjects.js';

export const maxInstances = 25_000;

export type SurveyOptions = {
	/** Asks this instance alone. */
	readonly instanceId?: string;
	/** Ends the wait early, without an error. */
	readonly signal?: AbortSignal;
};

/** Asks who is there, and reports each record as it arrives, with its size. Resolves once the replies stop. */
export async function survey(
	nc: NatsConnection,
	onAgent: (agent: Agent, bytes: number) => void,
	{instanceId, signal}: SurveyOptions = {},
): Promise<void> {
	if (signal?.aborted) return;
	const onReply = (message: Message): void => {
		const agent = decodeAgent(message.data);
		if (agent && !isVisitor(agent.metadata)) {
			gathering.heard();
			onAgent(agent, message.data.length);
		}

		if (message.isNoResponders || (agent && instanceId !== undefined)) gathering.end();
	};

	const stop = exchange(nc, serviceSubject('INFO', instanceId), {}, onReply, failure => gathering.end(failure));
	const gathering = new Gathering(nc);
	const onAbort = (): void => gathering.end();
	signal?.addEventListener('abort', onAbort);
	await gathering.ended.finally(() => {
		stop();
		signal?.removeEventListener('abort', onAbort);
	});
}

/** Every instance that answers discovery (§4), ordered by address. */
export async function discover(nc: NatsConnection): Promise<Agent[]> {
	const agents = new Map<string, Agent>();
	let isOverLimit = false;
	await survey(nc, agent => {
		if (agents.size < maxInstances) agents.set(agent.instanceId, agent);
		else isOverLimit = true;
	});
	if (isOverLimit) {
		throw new Failure('invalid', `More than ${maxInstances} instances answered. Divide the fleet into NATS accounts.`);
	}

	return [...agents.values()].sort((a, b) => (a.address < b.address ? -1 : Number(a.address > b.address)));
}
