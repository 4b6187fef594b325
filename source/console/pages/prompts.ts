import {type FleetCall, unlistedCount} from '../../core/fleet/load.js';
import {ageText, loadText, type Names, senderText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {selectedRow} from '../../tui/border.js';
import {type Block, liveBlock, paragraph} from '../../tui/text/block.js';
import {type Paint, style} from '../../tui/text/style.js';
import {fit, truncate} from '../../tui/text/width.js';
import type {PromptList} from '../state/prompt-list.js';

const statePaint: Record<FleetCall['state'], Paint> = {
	stuck: text => style.bold(style.red(text)),
	running: style.cyan,
	waiting: style.yellow,
	queued: style.dim,
};

const headings = ['ID', 'STATE', 'AGE', 'SILENT', 'FROM'];
const widths = [14, 9, 6, 8];

const lineOf = (cells: readonly string[]): string =>
	cells.map((cell, column) => (widths[column] ? fit(cell, widths[column]) : cell)).join('');

function rowOf(call: FleetCall, isSelected: boolean, width: number, names?: Names): string {
	const {id, state, ageMs, silentMs} = call;
	const cells = [id, statePaint[state](state), ageText(ageMs), ageText(silentMs), safeLine(senderText(call, names))];
	return isSelected ? selectedRow(`› ${lineOf(cells)}`, width) : truncate(`  ${lineOf(cells)}`, width);
}

/** The top of an agent's details: what it is doing now. Nothing for an agent that does not say. */
export function promptBlocks(list: PromptList, names?: Names): Block[] {
	const {hosts, calls, selected, row, lines: before} = list;
	list.lines = new Map();
	const load = row.summary?.load;
	if (!load) return [];
	const lines = calls.map(call => {
		const line = before.get(call.id) ?? liveBlock(() => []);
		line.rows = width => [rowOf(call, call.id === selected?.id, width, names)];
		list.lines.set(call.id, line);
		return line;
	});
	const unlisted = hosts.reduce((sum, {workload}) => sum + unlistedCount(workload), 0);
	const silent = row.copies - hosts.length;
	return [
		paragraph(`${style.bold('Prompts')}  ${loadText(load) || 'none open'}`),
		...(lines.length > 0 ? [liveBlock(width => [truncate(style.bold(`  ${lineOf(headings)}`), width)]), ...lines] : []),
		...(unlisted > 0 ? [paragraph(style.dim(`  and ${unlisted} more, which the host does not list`))] : []),
		...(silent > 0 ? [paragraph(style.dim(`  There is no report from ${count(silent, 'instance')}.`))] : []),
		paragraph(''),
	];
}
