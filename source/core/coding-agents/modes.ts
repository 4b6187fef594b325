// An agent's mode decides whether it asks. ACP has two ways to offer modes, and agents use either or both.
import type {LoadSessionResponse, SessionConfigOption} from '@agentclientprotocol/sdk';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';
import type {AgentUpdate} from './agents/kind.js';

/** What `--mode` takes for an agent that offers no modes. */
export const noMode = 'none';

/** What agents that we do not know commonly call the mode that asks. */
const usualAskingModes = ['default', 'ask', 'approve', 'manual', 'read-only'];

export const isAskingMode = (mode: string, asking: readonly string[]): boolean =>
	(asking.length > 0 ? asking : usualAskingModes).includes(mode);

export function modeOption(options: readonly SessionConfigOption[] | null | undefined) {
	const option = options?.find(({id, category}) => category === 'mode' || id === 'mode');
	return option?.type === 'select' ? option : undefined;
}

function offeredModes({modes, configOptions}: LoadSessionResponse): string[] {
	const choices = modeOption(configOptions)?.options.flatMap(each => ('group' in each ? each.options : each));
	return choices?.map(({value}) => value) ?? modes?.availableModes.map(({id}) => id) ?? [];
}

/** The mode for a session: the operator's choice, or else the one that asks. Throws if it is not on offer. */
export function chooseMode(
	session: LoadSessionResponse,
	chosen: string | undefined,
	asking: readonly string[],
): string {
	const offered = offeredModes(session);
	if (chosen === noMode && offered.length === 0) return noMode;
	const usual = asking.length > 0 ? asking.slice(0, 1) : usualAskingModes;
	const wanted = chosen === undefined ? usual : [chosen];
	const found = wanted.find(mode => offered.includes(mode));
	if (found !== undefined) return found;
	const problem =
		offered.length === 0
			? `the agent has no modes, so it cannot be made to ask. If its own settings do, give --mode ${noMode}`
			: `the agent has no mode ${chosen ?? 'that is known to ask'}. Give --mode with one of: ${offered.join(', ')}`;
	throw new RequestRejectedError(500, safeLine(problem, 500));
}

/** The mode that an update says the session is in, if it says. */
export function modeIn(update: AgentUpdate): string | undefined {
	if (update.sessionUpdate === 'current_mode_update') return update.currentModeId;
	return update.sessionUpdate === 'config_option_update' ? modeOption(update.configOptions)?.currentValue : undefined;
}
