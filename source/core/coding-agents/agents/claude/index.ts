import type {SessionUpdate} from '@agentclientprotocol/sdk';
import {objectOr} from '../../reported-call.js';
import type {AgentUpdate, KnownAgent} from '../kind.js';
import {ClaudeCall} from './call.js';
import {controls} from './controls.js';
import {hooks} from './hooks.js';
import {launch} from './launch.js';
import {settings} from './settings.js';

/** It tells of a retry only in a message of its own, which must be asked for as a session opens. */
function normalise(update: SessionUpdate): AgentUpdate {
	const {subtype, error_status: status} = objectOr(objectOr(update._meta?.['_claude/sdkMessage']).message);
	if (subtype !== 'api_retry') return update;
	return {sessionUpdate: 'retrying', reason: status ? `error ${status}` : 'the connection broke'};
}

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
	marks: ['CLAUDECODE'],
	logIn: 'Run claude and type /login, or set ANTHROPIC_API_KEY.',
	editingMode: 'acceptEdits',
	editingAlso: 'commands that make, move or delete files in its folder, such as rm -r',
	Call: ClaudeCall,
	normalise,
	controls,
	launch,
	settings,
	hooks,
};
