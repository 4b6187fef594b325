import meow from 'meow';
import {type Flag, type Flags, spell} from './flags.js';

/** A word of the command line. It has `typed` if it starts with a dash, and `name` and `flag` if that is known. */
export type Word = {text?: string; typed?: string; name?: string; flag?: Flag};

export function toWord(word: string, known: Flags): Word {
	const [, typed, rest] = /^(--[^=]*|-.)(.*)$/s.exec(word) ?? [];
	if (!typed) return {text: word};
	const [name, flag] =
		Object.entries(known).find(([name, {short}]) => typed === spell(name) || (short && typed === `-${short}`)) ?? [];
	return {typed, name, flag, text: rest ? rest.replace(/^=/, '') : undefined};
}

// meow would take the quotes off "a", skip a value of `-`, and give `true` to the switch before it. So all text goes
// in behind a colon, and comes out as typed.
function forMeow({text, typed, name, flag}: Word): string[] {
	if (!typed) return [`:${text}`];
	if (!name) return [];
	if (!flag?.value) return [`${spell(name)}=true`];
	return [text === undefined ? spell(name) : `${spell(name)}=:${text}`];
}

const fromMeow = (text: string): string => text.slice(1);

/** Refuses nothing, since meow would do that by printing the words and exiting. */
export function readWords(words: readonly Word[]) {
	const given = new Map(words.flatMap(({name, flag}) => (name && flag ? [[name, flag]] : [])));
	const [text, onOff] = [{type: 'string', isMultiple: true}, {type: 'boolean'}] as const;
	const flags = Object.fromEntries([...given].map(([name, {value}]) => [name, value ? text : onOff]));
	const fixed = {pkg: {name: 'agent-console'}, autoHelp: false, autoVersion: false};
	const found = meow({importMeta: import.meta, argv: words.flatMap(forMeow), flags, ...fixed});
	const values: Record<string, unknown> = {};
	for (const [name, {isRepeatable}] of given) {
		const all = [found.flags[name]].flat().map(each => (typeof each === 'string' ? fromMeow(each) : each));
		values[name] = isRepeatable ? all : all[0];
	}

	return {input: found.input.map(fromMeow), values};
}
