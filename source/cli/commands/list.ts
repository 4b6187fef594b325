import {compileFilter, searchText} from '../../core/bus/filter.js';
import {type Status, statsOf, statusOf} from '../../core/fleet/snapshot.js';
import type {Stats} from '../../core/fleet/stats.js';
import {dash, errorsText, lastErrorText, meanText, pairs, uptimeText} from '../../core/fleet/wording.js';
import {inertLine} from '../../core/text/inert.js';
import {safeLine} from '../../core/text/safe.js';
import {trustOf} from '../../library/caller/directory.js';
import {discover} from '../../library/caller/discover.js';
import type {Connection} from '../../library/connection/connect.js';
import {type Agent, speaksOurVersion} from '../../library/protocol/agent.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, whyEmpty, withConnection} from '../script/connection.js';
import {note, print, printJson} from '../script/output.js';
import {toTable} from '../script/table.js';

type ListOptions = ScriptOptions & {readonly filter: string; readonly hasStats: boolean};

/** What `--stats` adds to an instance. */
type Report = {readonly stats?: Stats; readonly status?: Status};

const headings = ['ADDRESS', 'INSTANCE', 'IDENTITY', 'PROTOCOL', 'DESCRIPTION'];
const reportHeadings = ['VERSION', 'UPTIME', 'REQUESTS', 'ERRORS', 'MEAN', 'LAST ERROR', 'EXTRAS'];

const toJson = (agent: Agent) => ({
	address: agent.address,
	instanceId: agent.instanceId,
	trust: trustOf(agent),
	compatible: speaksOurVersion(agent.metadata),
	description: agent.description,
	metadata: agent.metadata,
	endpoints: agent.endpoints,
});

const timeToJson = (at?: number): string | null => (at === undefined ? null : new Date(at).toISOString());

const reportToJson = ({stats, status}: Report) => ({
	stats: stats
		? {
				requests: stats.requests,
				errors: stats.errors ?? null,
				averageMs: stats.averageMs ?? null,
				lastError: stats.lastError ?? null,
				lastErrorAt: timeToJson(stats.lastErrorAt),
				started: timeToJson(stats.started),
			}
		: null,
	status: status?.reply ?? null,
});

const reportToCells = ({version}: Agent, {stats, status}: Report): string[] => [
	version || dash,
	uptimeText(stats, Date.now()),
	String(stats?.requests ?? dash),
	errorsText(stats),
	meanText(stats),
	lastErrorText(stats, Date.now(), 400) || dash,
	pairs(status?.extras ?? {}) || dash,
];

function toCells(agent: Agent, report?: Report): string[] {
	const version = inertLine(agent.metadata.protocol_version ?? 'none', 16);
	const protocol = speaksOurVersion(agent.metadata) ? version : `${version} (other version)`;
	const cells = [
		agent.address,
		agent.instanceId,
		trustOf(agent),
		protocol,
		...(report ? reportToCells(agent, report) : []),
		agent.description,
	];
	return cells.map(cell => safeLine(cell, 400));
}

async function reportsOn(nc: Connection, agents: readonly Agent[]): Promise<(agent: Agent) => Report> {
	const doWithout = (error: unknown): undefined => {
		if (!(error instanceof Failure) || error.reason !== 'denied') throw error;
		note(`The status replies are left out. ${error.message}`);
	};

	const [stats, status] = await Promise.all([statsOf(nc, agents), statusOf(nc, agents).catch(doWithout)]);
	return ({instanceId}) => ({stats: stats.get(instanceId), status: status?.get(instanceId)});
}

export function runList({connect, filter, isJson, hasStats}: ListOptions): Promise<number> {
	return withConnection(connect, async nc => {
		const everyone = await discover(nc);
		const matches = compileFilter(filter);
		const agents = everyone.filter(agent => matches(searchText(agent)));
		const reportOf = hasStats ? await reportsOn(nc, agents) : undefined;
		if (isJson) printJson(agents.map(agent => ({...toJson(agent), ...(reportOf && reportToJson(reportOf(agent)))})));
		else if (agents.length > 0) {
			const top = hasStats ? headings.toSpliced(-1, 0, ...reportHeadings) : headings;
			print(toTable([top, ...agents.map(agent => toCells(agent, reportOf?.(agent)))], process.stdout.columns));
		}

		if (agents.length === 0) note(whyEmpty(nc, filter, everyone.length));
		return 0;
	});
}
