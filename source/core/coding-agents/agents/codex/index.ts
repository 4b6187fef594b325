import type {KnownAgent} from '../kind.js';
import {CodexCall} from './call.js';
import {launch} from './launch.js';

export const codex: KnownAgent = {
	name: 'codex',
	agent: 'codex',
	title: 'Codex',
	command: ['codex-acp'],
	release: {
		package: '@agentclientprotocol/codex-acp',
		version: '2.14.1',
		reportsAs: '@agentclientprotocol/codex-acp',
		node: 22,
	},
	logIn: 'Run: codex login',
	needsTitle: true,
	Call: CodexCall,
	launch,
};
