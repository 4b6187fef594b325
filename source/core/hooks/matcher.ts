import {Failure} from '../../library/protocol/failure.js';
import {nearMiss} from '../../library/protocol/near-miss.js';
import type {HookAgent} from '../coding-agents/agents/kind.js';

const refuse = (message: string): Failure => new Failure('invalid', `--gate ${message}`);

/** Splits a matcher into its top-level alternatives. */
function partsOf(agent: HookAgent, matcher: string): string[] {
	if (agent.hooks.nameList.test(matcher)) return matcher.split(/[|,]/).map(name => name.trim());
	const parts = [''];
	let depth = 0;
	for (const [token] of matcher.matchAll(/\\.|\[(?:\\.|[^\]\\])*\]|./gs)) {
		depth += Number(token === '(') - Number(token === ')');
		if (token === '|' && depth === 0) parts.push('');
		else parts.push(`${parts.pop()}${token}`);
	}

	return parts;
}

/** Whether an agent would run a hook with this matcher for a tool. */
function matchesTool(agent: HookAgent, matcher: string, tool: string): boolean {
	if (matcher === '*') return true;
	return agent.hooks.nameList.test(matcher) ? partsOf(agent, matcher).includes(tool) : new RegExp(matcher).test(tool);
}

/** A matcher that also fits the tools which do the same as those that this one fits. */
export function withAlikeTools(agent: HookAgent, matcher: string): string {
	const fits = (tool: string): boolean => matchesTool(agent, matcher, tool);
	const missing = agent.hooks.alikeTools.flatMap(tools => (tools.some(fits) ? tools.filter(tool => !fits(tool)) : []));
	return [matcher, ...missing.map(tool => (agent.hooks.nameList.test(matcher) ? tool : `^${tool}$`))].join('|');
}

function remedyFor(agent: HookAgent, part: string): string {
	if (part.startsWith('mcp__')) return `Did you mean ${part.replace(/_*$/, '')}__.*?`;
	const [name = ''] = /\w+/.exec(part) ?? [];
	const meant = /^(?:shell|sh|exec_command)$/i.test(name) ? 'Bash' : nearMiss(name, agent.hooks.tools);
	if (meant === name) return `Did you mean ${meant}? To gate only some of its calls, add --only <pattern>.`;
	return meant ? `Did you mean ${meant}?` : `It has ${agent.hooks.tools.join(', ')} and mcp__<server>__<tool>.`;
}

/** Throws unless every part of a matcher fits some tool. An agent says nothing of a hook that never runs. */
export function checkMatcher(agent: HookAgent, matcher: string): void {
	if (matcher === '*') return;
	try {
		new RegExp(matcher);
	} catch {
		throw refuse("takes tool names or a regular expression, such as 'Bash|mcp__prod__.*'. This is neither.");
	}

	if (!agent.hooks.readsLookarounds && /\(\?<?[=!]|\\[1-9]/.test(matcher))
		throw refuse(`has a lookaround or a backreference, and ${agent.title} reads neither. List the tools instead.`);
	const isList = agent.hooks.nameList.test(matcher);
	const fits = (part: string): boolean =>
		isList
			? agent.hooks.tools.includes(part) || /^mcp__.+__.+/.test(part)
			: part.includes('mcp_') || agent.hooks.tools.some(tool => new RegExp(part).test(tool));
	const stray = partsOf(agent, matcher).find(part => part === '' || !fits(part));
	if (stray === '') throw refuse('has an empty name. If it comes from a variable, set that.');
	if (stray !== undefined) throw refuse(`"${stray}" fits no tool of ${agent.title}. ${remedyFor(agent, stray)}`);
}
