import type {SessionUpdate} from '@agentclientprotocol/sdk';
import type {AgentUpdate, KnownAgent} from '../kind.js';
import {GeminiCall} from './call.js';
import {controls} from './controls.js';
import {launch} from './launch.js';
import {loginMethod} from './login.js';
import {settings} from './settings.js';

/** It announces a change of mode in the text of a message, and a retry in that of a thought. */
function normalise(update: SessionUpdate): AgentUpdate {
	const isChunk = update.sessionUpdate === 'agent_message_chunk' || update.sessionUpdate === 'agent_thought_chunk';
	if (!isChunk || update.content.type !== 'text') return update;
	if (update.sessionUpdate === 'agent_thought_chunk') {
		const reason = /^\[Retry \d+\/\d+\] (.*)\. Retrying in /s.exec(update.content.text)?.[1];
		return reason !== undefined || update._meta?.retry ? {sessionUpdate: 'retrying', reason} : update;
	}

	const currentModeId = /^\[MODE_UPDATE\] (\w+)$/.exec(update.content.text)?.[1];
	return currentModeId === undefined ? update : {sessionUpdate: 'current_mode_update', currentModeId};
}

export const gemini: KnownAgent = {
	name: 'gemini',
	agent: 'gemini',
	title: 'Gemini CLI',
	command: ['gemini', '--acp'],
	release: {package: '@google/gemini-cli', version: '0.72.0', reportsAs: 'gemini-cli', node: 20},
	marks: ['GEMINI_CLI'],
	logIn: 'Run gemini and sign in, or set GEMINI_API_KEY.',
	editingMode: 'autoEdit',
	embedsImages: true,
	Call: GeminiCall,
	controls,
	launch,
	settings,
	normalise,
	loginMethod,
};
