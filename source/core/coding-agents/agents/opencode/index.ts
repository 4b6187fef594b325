import type {KnownAgent} from '../kind.js';
import {OpenCodeCall} from './call.js';
import {controls} from './controls.js';
import {launch} from './launch.js';
import {settings} from './settings.js';

export const opencode: KnownAgent = {
	name: 'opencode',
	agent: 'opencode',
	title: 'OpenCode',
	command: ['opencode', 'acp'],
	release: {package: 'opencode-ai', version: '1.19.5', reportsAs: 'OpenCode'},
	marks: ['OPENCODE'],
	logIn: 'Run: opencode auth login',
	Call: OpenCodeCall,
	controls,
	launch,
	settings,
};
