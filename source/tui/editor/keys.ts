import type {TextBuffer} from './buffer.js';
import * as to from './motions.js';
import type {View} from './view.js';

/** What a key does in the editor. It returns false if the key is left for the editor's owner to handle. */
type Command = (buffer: TextBuffer, view: View) => unknown;

const move = (motion: to.Motion) => (buffer: TextBuffer) => buffer.move(motion);
const erase = (motion: to.Motion) => (buffer: TextBuffer) => buffer.delete(motion);
const cut = (motion: to.Motion) => (buffer: TextBuffer) => buffer.cut(motion);

const bindings: readonly {keys: readonly string[]; description: string; run: Command}[] = [
	{keys: ['left', 'ctrl+b'], description: 'back a character', run: move(to.previousCharacter)},
	{keys: ['right', 'ctrl+f'], description: 'forward a character', run: move(to.nextCharacter)},
	{keys: ['alt+b', 'ctrl+left', 'alt+left'], description: 'back a word', run: move(to.previousWord)},
	{keys: ['alt+f', 'ctrl+right', 'alt+right'], description: 'forward a word', run: move(to.nextWord)},
	{keys: ['home', 'ctrl+a'], description: 'start of the line', run: move(to.lineStart)},
	{keys: ['end', 'ctrl+e'], description: 'end of the line', run: move(to.lineEnd)},
	{keys: ['ctrl+home', 'alt+<'], description: 'start of the text', run: move(() => 0)},
	{keys: ['ctrl+end', 'alt+>'], description: 'end of the text', run: move(text => text.length)},
	{keys: ['up'], description: 'up a row', run: (_, view) => view.moveByRow(-1)},
	{keys: ['down'], description: 'down a row', run: (_, view) => view.moveByRow(1)},
	{keys: ['backspace', 'ctrl+h'], description: 'delete the character before', run: erase(to.previousCharacter)},
	{keys: ['delete', 'ctrl+d'], description: 'delete the character after', run: erase(to.nextCharacter)},
	{keys: ['ctrl+w'], description: 'cut back to a space', run: cut(to.previousSpace)},
	{keys: ['ctrl+backspace', 'alt+backspace'], description: 'cut the word before', run: cut(to.previousWord)},
	{keys: ['ctrl+delete', 'alt+delete', 'alt+d'], description: 'cut the word after', run: cut(to.nextWord)},
	{keys: ['ctrl+u'], description: 'cut to the start of the line', run: cut(to.lineStartOrBreak)},
	{keys: ['ctrl+k'], description: 'cut to the end of the line', run: cut(to.lineEndOrBreak)},
	{keys: ['ctrl+y'], description: 'put back what was cut', run: buffer => buffer.insert(buffer.lastCut)},
	{keys: ['ctrl+_', 'ctrl+/'], description: 'undo', run: buffer => buffer.undo()},
];

export const editingKeys: readonly {keys: readonly string[]; description: string}[] = bindings;

export const commandFor = (name: string): Command | undefined => bindings.find(({keys}) => keys.includes(name))?.run;
