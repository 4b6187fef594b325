import {inert} from '../../core/text/inert.js';
import {coverSeeds} from '../../core/text/secrets.js';
import {Editor} from '../../tui/editor/editor.js';

/** An editor that shows no seed, and lets no control character reach the terminal. */
export function newEditor(text = ''): Editor {
	const editor = new Editor({hide: coverSeeds, reveal: inert});
	editor.set(text);
	return editor;
}
