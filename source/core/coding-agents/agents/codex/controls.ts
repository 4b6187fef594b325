import {isObject} from '../../../../library/protocol/json.js';
import type {KindControls} from '../controls.js';

const inSandbox =
	'Codex will edit files and run any command, rm included, without asking, in a sandbox that writes only to its folder and the temporary one.';

export const controls: KindControls = {
	looseModes: {
		'workspace-write': {level: 'edits', covers: `${inSandbox} It asks before it leaves that.`},
		agent: {level: 'sandboxed', covers: `${inSandbox} A model, and not you, decides when it may leave that.`},
		'agent-full-access': {
			level: 'unguarded',
			covers: 'Codex will do anything that you can, with no question and no sandbox.',
		},
	},
	planOption: {id: 'collaboration_mode', off: 'default'},
	takesReasons: 'afterwards',
	isSecret: meta => isObject(meta) && isObject(meta.codex) && meta.codex.isSecret === true,
	// Its shared daemon would keep the session from us after the terminal has closed.
	terminalCommand: id => ['codex', 'resume', '--no-daemon', id],
};
