import type {Env} from '../../library/connection/options.js';
import type {HookAgent} from '../coding-agents/agents/kind.js';
import {codeOf} from '../files/problem.js';
import type {HookEvent} from './event.js';

const pollMs = 250;

function hasExited(pid: number): boolean {
	try {
		return !process.kill(pid, 0);
	} catch (error) {
		return codeOf(error) === 'ESRCH';
	}
}

/** Calls `onEnd` with the reason once the agent no longer waits for our answer. Returns the way to stop watching. */
export function watchAgent(agent: HookAgent, event: HookEvent, env: Env, onEnd: (reason: string) => void): () => void {
	const {ppid} = process;
	const pid = agent.hooks.processOf?.(env) ?? 0;
	const signs = agent.hooks.signsOfAnswer?.(event, env) ?? [];
	const look = (): void => {
		if (process.ppid !== ppid || (pid > 0 && hasExited(pid))) onEnd(`${agent.title} stopped waiting`);
		else if (signs.some(sign => sign())) onEnd(`answered in the terminal of ${agent.title}`);
	};

	look();
	const timer = setInterval(look, pollMs);
	return () => clearInterval(timer);
}
