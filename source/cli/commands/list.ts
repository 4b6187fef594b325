import {compileFilter, searchText} from '../../core/bus/filter.js';
import {inertLine} from '../../core/text/inert.js';
import {safeLine} from '../../core/text/safe.js';
import {trustOf} from '../../library/caller/directory.js';
import {discover} from '../../library/caller/discover.js';
import {type Agent, speaksOurVersion} from '../../library/protocol/agent.js';
import {truncate, widthOf} from '../../tui/text/width.js';
import {type ScriptOptions, whyEmpty, withConnection} from '../script/connection.js';
import {note, print, printJson} from '../script/output.js';

const headings = ['ADDRESS', 'INSTANCE', 'IDENTITY', 'PROTOCOL', 'DESCRIPTION'];
/** A longer cell pushes its own row out, and not the whole column. */
const maxColumnWidth = 60;

const toJson = (agent: Agent) => ({
	address: agent.address,
	instanceId: agent.instanceId,
	trust: trustOf(agent),
	compatible: speaksOurVersion(agent.metadata),
	description: agent.description,
	metadata: agent.metadata,
	endpoints: agent.endpoints,
});

function toCells(agent: Agent): string[] {
	const version = inertLine(agent.metadata.protocol_version ?? 'none', 16);
	const protocol = speaksOurVersion(agent.metadata) ? version : `${version} (other version)`;
	const cells = [agent.address, agent.instanceId, trustOf(agent), protocol, agent.description];
	return cells.map(cell => safeLine(cell, 400));
}

function toTable(rows: readonly string[][], columns = Number.POSITIVE_INFINITY): string {
	const widths = headings.map((_, column) =>
		rows.reduce((most, row) => Math.max(most, Math.min(widthOf(row[column] ?? ''), maxColumnWidth)), 0),
	);
	const pad = (cell: string, column: number): string =>
		cell + ' '.repeat(2 + Math.max(0, (widths[column] ?? 0) - widthOf(cell)));
	const lines = rows.map(row => {
		const start = row.slice(0, -1).map(pad).join('');
		return (start + truncate(row.at(-1) ?? '', Math.max(20, columns - widthOf(start)))).trimEnd();
	});
	return `${lines.join('\n')}\n`;
}

export function runList({connect, filter, isJson}: ScriptOptions & {filter: string}): Promise<number> {
	return withConnection(connect, async nc => {
		const everyone = await discover(nc);
		const matches = compileFilter(filter);
		const agents = everyone.filter(agent => matches(searchText(agent)));
		if (isJson) printJson(agents.map(toJson));
		else if (agents.length > 0) print(toTable([headings, ...agents.map(toCells)], process.stdout.columns));
		if (agents.length === 0) note(whyEmpty(nc, filter, everyone.length));
		return 0;
	});
}
