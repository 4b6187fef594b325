import {expect} from 'vitest';
import {survey} from '../../source/library/caller/discover.js';
import type {Agent, Connection, ConnectOptions, PromptEvent} from '../../source/library/index.js';
import {connect, prompt} from '../../source/library/index.js';
import {afterTest} from '../support/cleanup.js';

export async function join(options: ConnectOptions): Promise<Connection> {
	const nc = await connect({noContext: true, env: {}, ...options});
	afterTest(() => nc.close());
	return nc;
}

/** Waits for an agent, without waiting for the rest of discovery. */
export async function find(nc: Connection, address: string): Promise<Agent> {
	let found: Agent | undefined;
	const look = async () => {
		const done = new AbortController();
		const onAgent = (agent: Agent) => {
			if (agent.address !== address) return;
			found = agent;
			done.abort();
		};

		await survey(nc, onAgent, {signal: done.signal});
		return found;
	};

	await expect.poll(look).toBeDefined();
	return found as Agent;
}

/** One whole turn. A failure is returned beside what arrived before it. */
export async function talk(nc: Connection, agent: Agent, text: string, answer?: string) {
	const events: PromptEvent[] = [];
	let error: Error | undefined;
	try {
		for await (const event of await prompt(nc, agent, text)) {
			events.push(event);
			if (event.type === 'query' && answer) await event.query.answer(answer);
		}
	} catch (caught) {
		error = caught as Error;
	}

	const responses = events.filter(event => event.type === 'response');
	return {
		error,
		responses,
		text: responses.map(response => response.text).join(''),
		statuses: events.flatMap(event => (event.type === 'status' && event.status !== 'ack' ? [event.status] : [])),
		questions: events.flatMap(event => (event.type === 'query' ? [event.query.prompt] : [])),
	};
}
