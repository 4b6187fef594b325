import path from 'node:path';
import {toToken} from '../../../library/protocol/subjects.js';
import type {ProgramCommand} from '../../programs/find.js';
import {safeLine} from '../../text/safe.js';
import {ReportedCall} from '../reported-call.js';
import type {AgentKind} from './kind.js';

/** Any other program that speaks ACP. It starts as it is, and so we promise nothing of it. */
export function unknownAgent(command: ProgramCommand): AgentKind {
	const name = toToken(path.parse(command[0]).name) || 'program';
	return {
		name,
		agent: name,
		title: safeLine(path.basename(command[0])),
		command,
		logIn: 'Run it by itself, and log in.',
		Call: ReportedCall,
		// Any other method may open a browser.
		loginMethod: offered => offered.find(each => !('type' in each) && /api.?key|cached/i.test(each.id))?.id,
		launch: ({command, env}) => ({command, env, guarantee: {askingModes: []}}),
	};
}
