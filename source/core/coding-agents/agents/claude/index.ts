import type {KnownAgent} from '../kind.js';
import {ClaudeCall} from './call.js';
import {launch} from './launch.js';

export const claude: KnownAgent = {
	name: 'claude',
	agent: 'claude-code',
	title: 'Claude Code',
	command: ['claude-agent-acp'],
	release: {
		package: '@agentclientprotocol/claude-agent-acp',
		version: '0.117.1',
		reportsAs: '@agentclientprotocol/claude-agent-acp',
		node: 22,
	},
	logIn: 'Run claude and type /login, or set ANTHROPIC_API_KEY.',
	editingMode: 'acceptEdits',
	Call: ClaudeCall,
	launch,
};
