import type {KindControls} from '../controls.js';

export const controls: KindControls = {
	unlistedCommands: [{name: 'compact', description: 'Summarise the conversation, to free its context'}],
	joinsPrompts: true,
	takesReasons: 'afterwards',
	terminalCommand: id => ['opencode', '--session', id],
};
