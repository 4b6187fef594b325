import {splitWords} from '../../core/files/paths.js';
import {inertLine} from '../../core/text/inert.js';
import type {Command} from '../arguments/command.js';
import {print} from '../script/output.js';
import {candidatesFor} from './completion/candidates.js';
import {scripts} from './completion/scripts.js';

/** A candidate is one line of plain text. One that a terminal would act on cannot be offered at all. */
const isPlain = (text: string): boolean => !/\p{Cc}/u.test(text) && inertLine(text, 500) === text;

/** Such as `<`, `2>>` or `>out.txt`. Bash leaves these in the line, where the other shells complete them themselves. */
const redirection = /^[\d&]?[<>]{1,2}/;
const awaitsFile = (word = ''): boolean => redirection.exec(word)?.[0] === word;

/**
 * Given only a shell's name, prints that shell's completion script. The script runs this command again with the words
 * up to the cursor, to get the candidates. Bash divides words at `:` and `=` too, so its script sends the whole line,
 * and then the piece of it that a candidate will replace.
 */
export async function runCompletion(
	shell: keyof typeof scripts,
	given: readonly string[],
	commands: readonly Command[],
): Promise<number> {
	if (given.length === 0) {
		print(scripts[shell]);
		return 0;
	}

	const [line = '', piece = ''] = given;
	const words = shell === 'bash' ? splitWords(line) : given;
	const typed = words.at(-1) ?? '';
	const kept = shell === 'bash' ? typed.length - (splitWords(piece).at(-1) ?? '').length : 0;
	if (shell === 'bash' && (redirection.test(typed) || awaitsFile(words.at(-2)))) return 1;
	const before = words.slice(1, -1).filter((word, index) => !redirection.test(word) && !awaitsFile(words[index]));
	const found = await candidatesFor(before, typed, commands).catch(() => []);
	if (found === 'files') return 1;
	for (const each of new Set(found)) if (each.startsWith(typed) && isPlain(each)) print(`${each.slice(kept)}\n`);
	return 0;
}
