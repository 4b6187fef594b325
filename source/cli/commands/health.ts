import {matchTarget} from '../../core/bus/targets.js';
import {checkHealth, type Rules} from '../../core/fleet/health.js';
import {maxFailuresInARow} from '../../core/fleet/load.js';
import {isPerson} from '../../core/fleet/person.js';
import {statsOf} from '../../core/fleet/snapshot.js';
import type {Stats} from '../../core/fleet/stats.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {discover} from '../../library/caller/discover.js';
import type {Connection} from '../../library/connection/connect.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {namesIn} from '../script/fleet.js';
import {note, print, printJson} from '../script/output.js';

type HealthOptions = ScriptOptions & Rules & {readonly filter?: string; readonly trusted: TrustedKeys};

/** A denial fails the run only if a flag asked for the figures, so that a probe with fewer permissions still works. */
async function statsFor(nc: Connection, agents: readonly Agent[], rules: Rules): Promise<Map<string, Stats>> {
	const isAskedFor = rules.maxErrorPercent !== undefined || rules.stuckAfterMs !== undefined;
	if (!isAskedFor && !rules.checksWork) return new Map();
	return statsOf(nc, agents).catch(error => {
		if (isAskedFor || !(error instanceof Failure) || error.reason !== 'denied') throw error;
		note(error.message);
		return new Map();
	});
}

/** `checked` is how many instances said whether they are stuck or keep failing. */
function healthyText(instances: number, checked: number, {maxErrorPercent}: Rules): string {
	const none = checked === instances ? 'None' : `Of the ${checked} that can tell, none`;
	return [
		`Healthy: ${count(instances, 'instance')} answered.`,
		checked > 0 && `${none} is stuck or has failed ${maxFailuresInARow} in a row.`,
		maxErrorPercent !== undefined && `No agent counts more than ${maxErrorPercent}% errors.`,
	]
		.filter(Boolean)
		.join(' ');
}

export function runHealth({connect, filter, isJson, trusted, ...given}: HealthOptions): Promise<number> {
	// A filter that matches nobody is a fault, and the line for it should name the filter.
	const isImplied = filter !== undefined && given.required.length === 0;
	const rules = isImplied ? {...given, required: [{filter, instances: 1}]} : given;
	return withConnection(connect, async nc => {
		const agents = matchTarget(await discover(nc), filter ?? '');
		const stats = await statsFor(nc, agents, rules);
		const {reasons, unreported, unchecked} = checkHealth(agents, stats, rules, namesIn(trusted));
		const checked = rules.checksWork
			? agents.filter(agent => isPerson(agent) || stats.get(agent.instanceId)?.workload).length
			: 0;
		const healthy = reasons.length === 0;
		const caveats = [
			unchecked.length > 0 &&
				`${count(unchecked.length, 'agent')} could not be judged, with no report of stuck or failing prompts.`,
			unreported.length > 0 &&
				`--max-errors cannot judge ${count(unreported.length, 'agent')} that reported no figures.`,
		].filter(caveat => caveat !== false);
		if (isJson) printJson({healthy, instances: agents.length, reasons, unreported, unchecked});
		// "Healthy" alone would claim more than is known, and a probe often keeps only stdout.
		else if (healthy) print(`${[healthyText(agents.length, checked, rules), ...caveats].join(' ')}\n`);
		else print(reasons.map(({message}) => `${safeLine(message, 2000)}\n`).join(''));
		if (isJson || !healthy) for (const caveat of caveats) note(caveat);
		return healthy ? 0 : 1;
	});
}
