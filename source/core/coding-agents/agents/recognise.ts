// A known agent that is started in someone's own way still gets our rules, though no promise.
import path from 'node:path';
import type {AgentKind, KnownAgent} from './kind.js';
import {isKnown, knownAgents} from './known.js';

/** A command of someone's own may plainly start a known agent, as with more arguments or through `npx`. */
export function kindBehind(kind: AgentKind): AgentKind {
	const [program, ...args] = kind.command;
	const isNamed = ({command, release}: KnownAgent): boolean =>
		path.basename(program) === command[0] || args.some(word => word.replace(/(?!^)@.*/, '') === release.package);
	return isKnown(kind) ? kind : (knownAgents.find(isNamed) ?? kind);
}

/** An unknown program may say that it is a known agent. */
export const kindReportedAs = (name: string | undefined, kind: AgentKind): AgentKind =>
	isKnown(kind) ? kind : (knownAgents.find(({release}) => release.reportsAs === name) ?? kind);
