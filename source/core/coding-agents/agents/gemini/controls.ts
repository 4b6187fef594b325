import type {KindControls} from '../controls.js';

export const controls: KindControls = {
	looseModes: {
		autoEdit: {
			level: 'edits',
			covers: 'Gemini CLI will edit files in its folder, and fetch web pages, without asking.',
		},
		yolo: {level: 'unguarded', covers: 'Gemini CLI will do anything that you can, with no question and no sandbox.'},
	},
	// A prompt after the rejection would erase the person's first one from its context.
	takesReasons: 'first',
	ownWords: /^\s*(?:<session_context>|\[Function Response: )/,
	terminalCommand: id => ['gemini', '--resume', id],
};
