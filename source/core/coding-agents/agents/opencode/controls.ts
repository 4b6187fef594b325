import type {KindControls} from '../controls.js';

export const controls: KindControls = {
	unlistedCommands: [{name: 'compact', description: 'Summarise the conversation, to free its context'}],
	joinsPrompts: true,
	takesReasons: 'afterwards',
	// Until its first prompt, a session has the time of its start as its title.
	isUnused: ({title, updatedAt}) =>
		Date.parse(updatedAt ?? '') - Date.parse(/^New session - (.+)/.exec(title ?? '')?.[1] ?? '') < 1000,
	terminalCommand: id => ['opencode', '--session', id],
};
