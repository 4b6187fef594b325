import {Failure} from '../../library/protocol/failure.js';
import {withCachedAdapter} from '../coding-agents/adapters.js';
import {agentNamed, agentNames} from '../coding-agents/agents/known.js';
import {whyUnavailable} from '../coding-agents/installed.js';
import type {AgentSpec, RunSession} from './messages.js';

/** How to start the agent with this name, or else the project's first. */
export function commandOf(name: unknown, sessions: readonly RunSession[]): Omit<AgentSpec, 'folder'> {
	const running = sessions.find(each => name === undefined || each.name === name);
	if (running) return {command: running.command, mode: running.mode};
	const known = agentNamed(String(name));
	if (!known) throw new Failure('invalid', `Name the agent, as one of ${agentNames.join(', ')}.`);
	const kind = withCachedAdapter(known, process.env);
	const problem = whyUnavailable(kind, process.env);
	if (problem) throw new Failure('invalid', problem);
	return {command: kind.command};
}
