// An agent's mode decides whether it asks.
import type {OptionValue} from '../../library/protocol/controls.js';
import {RequestRejectedError} from '../../library/protocol/failure.js';
import {safeLine} from '../text/safe.js';
import {type AgentLaunch, promiseOf} from './launcher.js';

/** What `--mode` takes for an agent that offers no modes. */
export const noMode = 'none';

export const planMode = 'plan';

/** What agents that we do not know commonly call the mode that asks. */
const usualAskingModes = ['default', 'ask', 'approve', 'manual', 'read-only'];

export const isAskingMode = (mode: string, asking: readonly string[]): boolean =>
	(asking.length > 0 ? asking : usualAskingModes).includes(mode);

/** The mode for a session: the operator's choice, or else the one that asks. Throws if it is not on offer. */
export function chooseMode(offered: readonly string[], chosen: string | undefined, asking: readonly string[]): string {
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

/** A mode, with how much it asks and what it covers. Of one that we do not know, we must assume the worst. */
export function describeMode(mode: OptionValue, launch: AgentLaunch): OptionValue {
	const {kind, guarantee} = launch;
	if (mode.value === planMode) return {...mode, level: 'plan'};
	const isAsking = isAskingMode(mode.value, guarantee.askingModes);
	if (isAsking) return {...mode, level: 'asks', description: promiseOf(launch, mode.value)};
	const unknown = `Only the agent's own manual can say what ${kind.title} does unasked in this mode.`;
	const {level = 'unguarded', covers = unknown} = kind.controls?.looseModes?.[mode.value] ?? {};
	return {...mode, level, description: covers};
}

/** Where an agent may go by itself from the mode that a person chose: to one that asks, or back from planning. */
export const modesWithin = (mode: string, {guarantee}: AgentLaunch, startMode: string): string[] => [
	mode,
	...guarantee.askingModes,
	...(mode === planMode || isAskingMode(startMode, guarantee.askingModes) ? [startMode] : []),
];
