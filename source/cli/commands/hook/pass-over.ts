// Most of an agent's tool calls match no `--only`, and each one waits for this process. So they are recognised before
// the rest of the program is loaded. In any doubt, the call is left to the full command, which checks it again.
import {forbiddenCommandIn, matchesAny, patternOf} from '../../../core/hooks/event.js';
import {readEvent} from './stdin.js';

export const knownSwitches = 'prompts no-context tlsfirst tls-first'.split(' ');
export const knownFlags = [
	'entry-version gate only from need for trusted-keys within receipts notify signing-key',
	'server context creds nkey jwt seed user password token tlscert tlskey tlsca',
	'connection-name timeout inbox-prefix js-domain js-api-prefix account sender-identity',
].flatMap(names => names.split(' '));

/** Nothing if any word is unknown, since `--onyl 'git push'` must not let a push through. */
function patternsIn(words: string[]): string[] {
	const patterns: string[] = [];
	for (let word = words.shift(); word !== undefined; word = words.shift()) {
		const [, name = '', joined] = /^--([\w-]+)(?:=(.*))?$/s.exec(word === '-s' ? '--server' : word) ?? [];
		if (knownSwitches.includes(name) && joined === undefined) continue;
		const value = joined ?? words.shift();
		if (!knownFlags.includes(name) || !value || (joined === undefined && value.startsWith('-'))) return [];
		if (name === 'entry-version' && value !== '1') return [];
		if (name === 'only') patterns.push(value);
	}

	return patterns;
}

/** Whether `--only` lets this tool call by without approval. The arguments are those after `hook`. */
export async function isPassedOver([agent = '', ...words]: readonly string[]): Promise<boolean> {
	try {
		const patterns = patternsIn(words).map(patternOf);
		if (!/^[a-z]+$/.test(agent) || patterns.length === 0 || process.stdin.isTTY) return false;
		const event = await readEvent();
		return (
			typeof event !== 'string' && !forbiddenCommandIn(event, process.argv[1] ?? '') && !matchesAny(event, patterns)
		);
	} catch {
		return false;
	}
}
