import {matchTarget} from '../../core/bus/targets.js';
import {callsOf, type FleetCall, unlistedCount} from '../../core/fleet/load.js';
import {sortByReporting, statsOf} from '../../core/fleet/snapshot.js';
import {ageText, type Names, senderText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {discover} from '../../library/caller/discover.js';
import {toSeconds} from '../../library/protocol/workload.js';
import {type ScriptOptions, whyEmpty, withConnection} from '../script/connection.js';
import {namesIn} from '../script/fleet.js';
import {note, print, printJson} from '../script/output.js';
import {toTable} from '../script/table.js';

type PsOptions = ScriptOptions & {
	readonly filter: string;
	readonly stuckAfterMs?: number;
	readonly trusted: TrustedKeys;
};

const headings = ['ID', 'ADDRESS', 'FROM', 'STATE', 'AGE', 'SILENT'];

const toJson = ({id, agent, from, state, ageMs, silentMs}: FleetCall, names?: Names) => ({
	id,
	address: agent.address,
	instanceId: agent.instanceId,
	from: from ?? null,
	fromName: (from && names?.nameOf(from)) ?? null,
	state,
	seconds: toSeconds(ageMs) ?? null,
	silentSeconds: toSeconds(silentMs) ?? null,
});

const toCells = (call: FleetCall, names?: Names): string[] => [
	call.id,
	safeLine(call.agent.address, 400),
	safeLine(senderText(call, names)),
	call.state,
	ageText(call.ageMs),
	ageText(call.silentMs),
];

export function runPs({connect, filter, isJson, stuckAfterMs, trusted}: PsOptions): Promise<number> {
	const names = namesIn(trusted);
	return withConnection(connect, async nc => {
		const everyone = await discover(nc);
		const agents = matchTarget(everyone, filter);
		const {hosts, silent} = sortByReporting(agents, await statsOf(nc, agents));
		const calls = hosts.flatMap(host => callsOf(host, stuckAfterMs));
		const unlisted = hosts.reduce((sum, {workload}) => sum + unlistedCount(workload), 0);
		if (isJson) printJson(calls.map(call => toJson(call, names)));
		else if (calls.length > 0) print(toTable([headings, ...calls.map(call => toCells(call, names))]));

		if (agents.length === 0) note(whyEmpty(nc, filter, everyone.length));
		if (unlisted > 0) note(`${count(unlisted, 'more prompt')} not shown, since a host lists only its oldest.`);
		else if (hosts.length > 0 && calls.length === 0) {
			const [only = '', ...others] = new Set(hosts.map(({agent}) => agent.address));
			note(`No prompt is open at ${others.length > 0 ? `any of ${others.length + 1} agents` : safeLine(only)}.`);
		}

		if (silent.length === 1) note(`1 agent does not report its prompts: ${safeLine(silent[0] ?? '')}`);
		else if (silent.length > 1) note(`${silent.length} agents do not report their prompts.`);
		return 0;
	});
}
