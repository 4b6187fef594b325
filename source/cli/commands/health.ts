import {matchTarget} from '../../core/bus/targets.js';
import {judge, type Rules} from '../../core/fleet/health.js';
import {statsOf} from '../../core/fleet/snapshot.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {discover} from '../../library/caller/discover.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {note, print, printJson} from '../script/output.js';

type HealthOptions = ScriptOptions & Rules & {readonly filter?: string};

export function runHealth({connect, filter, isJson, ...given}: HealthOptions): Promise<number> {
	// A filter that matches nobody is a fault, and the line for it should name the filter.
	const isImplied = filter !== undefined && given.required.length === 0;
	const rules = isImplied ? {...given, required: [{filter, instances: 1}]} : given;
	return withConnection(connect, async nc => {
		const agents = matchTarget(await discover(nc), filter ?? '');
		const stats = rules.maxErrorPercent === undefined ? new Map() : await statsOf(nc, agents);
		const {reasons, unreported} = judge(agents, stats, rules);
		const healthy = reasons.length === 0;
		if (isJson) printJson({healthy, instances: agents.length, reasons, unreported});
		else if (healthy) print(`Healthy: ${count(agents.length, 'instance')} answered.\n`);
		else print(reasons.map(({message}) => `${safeLine(message, 2000)}\n`).join(''));
		if (unreported.length > 0) {
			note(`--max-errors cannot judge ${count(unreported.length, 'agent')} that reported no figures.`);
		}

		return healthy ? 0 : 1;
	});
}
