import {execFileSync} from 'node:child_process';
import {realpathSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {cannot} from '../files/problem.js';
import {findProgram, firstLineOf, whyNotFound} from '../programs/find.js';
import type {AgentKind} from './agents/kind.js';

/** By real path. Asking takes a tenth of the console's start, and it is most often the Node that runs us. */
const nodeVersions = new Map([[process.execPath, process.version]]);

function nodeMajor(env: Env): number {
	try {
		const node = realpathSync(findProgram('node', env) ?? 'node');
		const version = nodeVersions.get(node) ?? execFileSync('node', ['--version'], {env, encoding: 'utf8'});
		nodeVersions.set(node, version);
		return Number(/\d+/.exec(version)?.[0]);
	} catch {
		return 0;
	}
}

/** Why this agent cannot start here, with the line that mends it. */
export function whyUnavailable(kind: AgentKind, env: Env): string | undefined {
	const [program] = kind.command;
	const file = findProgram(program, env);
	if (!file && kind.release)
		return `${kind.title} needs ${program} on the PATH. Run: npm install --global ${kind.release.package}`;
	if (!file) return cannot('run', program, whyNotFound(program, env)).message;
	return /\benv node$/.test(firstLineOf(file) ?? '') ? whyNodeUnfit(kind, env) : undefined;
}

/** Why the node on the PATH could not run this agent's npm package. */
export function whyNodeUnfit({command, release}: AgentKind, env: Env): string | undefined {
	const node = release?.node;
	if (!node) return undefined;
	const major = nodeMajor(env);
	if (major >= node) return undefined;
	const found = major > 0 ? `the node on the PATH is version ${major}` : 'there is no node on the PATH';
	return `${path.basename(command[0])} needs Node ${node} or later, and ${found}. Put a newer one first on the PATH.`;
}
