import type {KindControls} from '../controls.js';

export const controls: KindControls = {
	looseModes: {
		acceptEdits: {
			level: 'edits',
			covers:
				'Claude Code will edit files in its folder, and run file commands such as rm, mv and sed there, without asking.',
		},
		auto: {
			level: 'unguarded',
			covers: 'A model, and not you, will decide what Claude Code may do. There is no sandbox.',
		},
	},
	terminalCommand: id => ['claude', '--resume', id],
};
