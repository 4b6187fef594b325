import {existsSync} from 'node:fs';
import {dirname} from 'node:path';
import {expect, test} from 'vitest';
import {editExternally} from '../../../source/tui/terminal/external-editor.js';

const edit = (text: string, script: string) =>
	editExternally(text, {PATH: process.env.PATH, VISUAL: `sh -c '${script}' editor`, EDITOR: 'false'});

test.each(['', 'a $(word) `here`', 'ends a line\n'])('an untouched %j comes back the same', async text => {
	expect(await edit(text, 'true')).toBe(text);
});

test('drops a byte order mark, carriage returns and the final newline', async () => {
	expect(await edit('', String.raw`printf "\357\273\277a\r\nb\r\n" > "$1"`)).toBe('a\nb');
});

test('the file is private, and gone afterwards', async () => {
	const [file = '', listing] = (await edit('', '{ echo "$1"; ls -l "$1"; } > "$1"')).split('\n');
	expect(listing).toMatch(/^-rw-------/);
	expect(existsSync(dirname(file))).toBe(false);
});

test('says what to do when the editor fails', async () => {
	await expect(edit('', 'exit 1')).rejects.toThrow('the draft is unchanged');
	await expect(editExternally('', {EDITOR: '/no/such/editor 2>/dev/null'})).rejects.toThrow('Set $VISUAL or $EDITOR');
});
