import fs from 'node:fs';
import {expect, test} from 'vitest';
import {addKey, removeFromList, setGroup} from '../../../source/core/trust/changes.js';
import {TrustedKeys} from '../../../source/core/trust/trusted-keys.js';
import {temporaryFolder} from '../../support/cleanup.js';
import {newUser, temporaryFile} from '../../support/secure-servers.js';

const [alice, bob] = [newUser().user, newUser().user];
const at = (path: string) => new TrustedKeys({path, isNamed: true});

test('a group is changed in its place, with its comment and line ending', () => {
	const file = temporaryFile(`@prod alice  # on call\r\nalice ${alice}\r\nbob -\r\n`);
	addKey(at(file), 'bob', bob);
	setGroup(at(file), '@prod', '1 of alice, bob');
	removeFromList(at(file), 'alice');
	expect(fs.readFileSync(file, 'utf8')).toBe(`@prod 1 of bob  # on call\r\nbob ${bob}\r\n`);
});

test.each([
	['2 of alcie bob', 'Did you mean alice?'],
	['3 of alice bob', 'would need 3 of only 2'],
	['2 of', 'Give a group its members'],
])('the group "%s" is refused, and nothing is written', (definition, message) => {
	const text = `alice ${alice}\nbob ${bob}\n`;
	const file = temporaryFile(text);
	expect(() => setGroup(at(file), '@prod', definition)).toThrow(message);
	expect(fs.readFileSync(file, 'utf8')).toBe(text);
});

test('a name in another letter case does not become a second person', () => {
	expect(() => addKey(at(temporaryFile(`alice ${alice}\n`)), 'Alice', bob)).toThrow('Did you mean alice?');
});

test('a group in another letter case does not leave the first one as it was', () => {
	const file = temporaryFile(`alice ${alice}\n@prod alice\n`);
	expect(() => setGroup(at(file), '@Prod', 'alice')).toThrow('Did you mean @prod?');
});

test('a group can be given as trust reports it, with "all of"', () => {
	const {after} = setGroup(at(temporaryFile(`alice ${alice}\nbob ${bob}\n`)), '@team', 'all of alice bob');
	expect(after.group('@team')).toMatchObject({need: undefined, members: ['alice', 'bob']});
});

test('a link whose target does not exist yet is written through', () => {
	const folder = temporaryFolder();
	fs.symlinkSync('checkout/keys', `${folder}/link`);
	addKey(at(`${folder}/link`), 'alice', alice);
	expect(fs.readlinkSync(`${folder}/link`)).toBe('checkout/keys');
	expect(fs.readFileSync(`${folder}/checkout/keys`, 'utf8')).toBe(`alice ${alice}\n`);
});

test('a list in UTF-16 is still whole after a change', () => {
	const file = temporaryFile(Buffer.from(`\ufeffzoë ${alice}\r\n`, 'utf16le'));
	addKey(at(file), 'bob', bob);
	expect(at(file).load().names).toEqual(['zoë', 'bob']);
});

test('the lock of a process that died does not block for ever', () => {
	const file = temporaryFile('');
	fs.mkdirSync(`${file}.lock`);
	fs.utimesSync(`${file}.lock`, 0, 0);
	expect(addKey(at(file), 'bob', bob).after.names).toEqual(['bob']);
	expect(fs.existsSync(`${file}.lock`)).toBe(false);
});

test('a broken list fails at every use, and trusts nobody, until it is mended', () => {
	const file = temporaryFile(`alice ${alice}\n`);
	const trusted = at(file);
	trusted.load();
	fs.appendFileSync(file, 'bob\n');
	for (const _twice of [1, 2]) expect(() => trusted.load()).toThrow('Line 2 of');
	expect(trusted.nameOf(alice)).toBeUndefined();
	fs.writeFileSync(file, `bob ${bob}\n`);
	expect(trusted.load().names).toEqual(['bob']);
});
