import type {SessionUpdate} from '@agentclientprotocol/sdk';
import {objectOr, textOr} from '../../reported-call.js';
import type {AgentUpdate, KnownAgent} from '../kind.js';
import {CodexCall} from './call.js';
import {controls} from './controls.js';
import {hooks} from './hooks.js';
import {launch} from './launch.js';
import {settings} from './settings.js';

/** When its model fails, it gives the error as a message and ends the turn as usual. Only its thread's status tells. */
function normalise(update: SessionUpdate): AgentUpdate {
	const {threadStatus, error} = objectOr(update._meta?.codex);
	if (objectOr(threadStatus).type === 'systemError') return {sessionUpdate: 'failing'};
	const {willRetry, additionalDetails, message} = objectOr(error);
	return willRetry ? {sessionUpdate: 'retrying', reason: textOr(additionalDetails ?? message)} : update;
}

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
	marks: ['CODEX_THREAD_ID', 'CODEX_SANDBOX', 'CODEX_CI'],
	logIn: 'Run: codex login',
	needsTitle: true,
	Call: CodexCall,
	normalise,
	controls,
	launch,
	settings,
	hooks,
};
