import path from 'node:path';
import type {Launch, Start} from '../kind.js';
import {claudeHomeOf} from './home.js';

/**
 * With these, Claude Code makes branches and files unasked, starts work that nobody is watching, or prompts the machine's
 * other sessions, which may be another sender's.
 */
const unwatchedTools = [
	'EnterWorktree',
	'ExitWorktree',
	'Agent(isolation:*)',
	'CronCreate',
	'CronDelete',
	'ScheduleWakeup',
	'Monitor',
	'Workflow',
	'ListAgents',
	'SendMessage',
];

function optionsFor({hasApprovers, separatesSenders, env}: Start) {
	// Unasked, it reads every conversation that was held in its folder, and writes notes that all later ones get.
	// A rule that only asks would not hold for commands such as grep.
	const sessions = path.join(claudeHomeOf(env), 'projects').replace(/[*?[\]]/g, '\\$&');
	const apart = {autoMemoryEnabled: false, permissions: {deny: [`Read(/${sessions}/**)`]}};
	return {
		disallowedTools: unwatchedTools,
		// It reads any file that a prompt names as @path, which is the sender's to allow only if there are no approvers.
		verbatimPrompts: hasApprovers,
		// It can enter plan mode unasked, where a model would otherwise approve its commands.
		settings: {useAutoModeDuringPlan: false, ...(separatesSenders && apart)},
	};
}

export const launch = (start: Start): Launch => ({
	command: start.command,
	env: {
		...start.env,
		// Otherwise a `cd` lasts, and later questions would name the wrong folder.
		CLAUDE_BASH_MAINTAIN_PROJECT_WORKING_DIR: '1',
		// It would take up their results after the reply had ended, when nobody hears what it says or asks.
		CLAUDE_CODE_DISABLE_BACKGROUND_TASKS: '1',
	},
	sessionMeta: {claudeCode: {options: optionsFor(start), emitRawSDKMessages: [{type: 'system', subtype: 'api_retry'}]}},
	guarantee: {
		askingModes: ['default', 'plan'],
		unasked: 'reading files in its folder, and commands that only read there, such as ls',
	},
});
