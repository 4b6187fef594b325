import {expect, test} from 'vitest';
import {parseSpawn} from '../../../source/console/actions/controllers.js';
import {helpSections} from '../../../source/console/actions/help.js';
import {actions} from '../../../source/console/actions/table.js';

test('no key is shadowed by an earlier action that always applies', () => {
	const taken = new Set();
	for (const {bindings = [], applies} of actions) {
		for (const slot of bindings.flatMap(({scopes, keys}) =>
			scopes.flatMap(scope => keys.map(key => `${scope} ${key}`)),
		)) {
			expect(taken).not.toContain(slot);
			if (!applies) taken.add(slot);
		}
	}
});

test('each command has its own name, and every action is in the help', () => {
	const commands = actions.flatMap(({command}) => command ?? []);
	expect(new Set(commands).size).toBe(commands.length);
	const described = helpSections(actions).flatMap(({entries}) => entries.map(([, description]) => description));
	expect(described).toEqual(expect.arrayContaining(actions.map(({description}) => description)));
});

test('spawn settings are typed, and a bad number is refused', () => {
	expect(parseSpawn('"~/a b" model=x=y max_lifetime_s=0')).toEqual({cwd: '~/a b', model: 'x=y', max_lifetime_s: 0});
	expect(() => parseSpawn('/a max_turns=many')).toThrow('whole number');
});
