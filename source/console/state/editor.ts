import {inert} from '../../core/text/inert.js';
import {coverSeeds} from '../../core/text/secrets.js';
import {Editor} from '../../tui/editor/editor.js';

/** Shows no seed, and lets no control character reach the terminal. */
export const screening = {hide: coverSeeds, reveal: inert};

export function newEditor(text = ''): Editor {
	const editor = new Editor(screening);
	editor.set(text);
	return editor;
}
