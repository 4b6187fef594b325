import type {SessionUpdate} from '@agentclientprotocol/sdk';
import type {KnownAgent} from '../kind.js';
import {GeminiCall} from './call.js';
import {launch} from './launch.js';

/** It announces a change of mode in the text of a message. */
function normalise(update: SessionUpdate): SessionUpdate {
	if (update.sessionUpdate !== 'agent_message_chunk' || update.content.type !== 'text') return update;
	const currentModeId = /^\[MODE_UPDATE\] (\w+)$/.exec(update.content.text)?.[1];
	return currentModeId === undefined ? update : {sessionUpdate: 'current_mode_update', currentModeId};
}

export const gemini: KnownAgent = {
	name: 'gemini',
	agent: 'gemini',
	title: 'Gemini CLI',
	command: ['gemini', '--acp'],
	release: {package: '@google/gemini-cli', version: '0.72.0', reportsAs: 'gemini-cli', node: 20},
	logIn: 'Run gemini and sign in, or set GEMINI_API_KEY.',
	editingMode: 'autoEdit',
	embedsImages: true,
	Call: GeminiCall,
	launch,
	normalise,
};
