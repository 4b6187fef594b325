// The one list of the agents that we know by name.
import path from 'node:path';
import type {ProgramCommand} from '../../programs/find.js';
import {claude} from './claude/index.js';
import {codex} from './codex/index.js';
import {gemini} from './gemini/index.js';
import type {AgentKind, HookAgent, KnownAgent} from './kind.js';
import {opencode} from './opencode/index.js';
import {unknownAgent} from './unknown.js';

export const knownAgents: readonly KnownAgent[] = [claude, codex, gemini, opencode];

export const agentNames: readonly string[] = knownAgents.map(({name}) => name);

export const hookAgents = knownAgents.filter((kind): kind is HookAgent => kind.hooks !== undefined);

export const isKnown = (kind: AgentKind): kind is KnownAgent => kind.release !== undefined;

export const agentNamed = (name: string): KnownAgent | undefined => knownAgents.find(each => each.name === name);

/** The agent that a person's own command starts. Any further argument could change what a known one does unasked. */
export function kindOf(command: ProgramCommand): AgentKind {
	const [program, ...args] = command;
	const words = [path.basename(program), ...args].join('\0');
	const known = knownAgents.find(each => each.command.join('\0') === words);
	return known ? {...known, command} : unknownAgent(command);
}
