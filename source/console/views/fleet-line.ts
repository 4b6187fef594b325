import {isRunning} from '../../core/fleet/running.js';
import {compact, loadText} from '../../core/fleet/wording.js';
import {roughly, stopwatch} from '../../core/text/time.js';
import type {Instance, Liveness} from '../../library/caller/instance.js';
import {firstFitting, spread} from '../../tui/border.js';
import {type Paint, style} from '../../tui/text/style.js';
import {shorten, widthOf} from '../../tui/text/width.js';
import type {App} from '../state/app.js';
import type {FleetRow} from '../state/fleet-row.js';
import {trustPaint} from '../transcript/captions.js';
import {taskLine} from './task-line.js';

const stripLength = 6;

export const livenessStyles: Record<Liveness, {glyph: string; paint: Paint}> = {
	online: {glyph: '●', paint: style.green},
	late: {glyph: '◐', paint: style.yellow},
	offline: {glyph: '○', paint: style.dim},
	unknown: {glyph: '◌', paint: style.dim},
};

const trustGlyphs = {verified: '✓', claimed: '~', unsigned: ' '};

/** A bar for each beat, and a dot for each interval that passed without one. */
function beatStrip({beats, intervalMs}: Instance, now: number): string {
	const marks = beats.map((at, index) => {
		const missed = Math.round(((beats[index + 1] ?? now) - at) / intervalMs) - 1;
		return `▂${'·'.repeat(Math.max(0, Math.min(stripLength, missed)))}`;
	});
	return marks.join('').slice(-stripLength).padEnd(stripLength);
}

/** What the people at an address say of themselves in their heartbeats. It is away only if all of them are. */
export function availabilityOf({instances}: FleetRow): string {
	const said = instances.filter(isRunning).map(({extras}) => extras);
	if (said.length > 0 && said.every(({availability}) => availability === 'away')) return 'away';
	const counts = said.map(({availability, waiting}) => (availability && typeof waiting === 'number' ? waiting : 0));
	const waiting = counts.reduce((sum, each) => sum + Math.max(0, each), 0);
	return waiting > 0 ? `inbox ${Math.min(waiting, 999)}` : '';
}

/** The mark before a row's name. */
export function glyphOf(row: FleetRow): string {
	if (row.conversation?.cards.length) return style.bold(style.yellow('?'));
	if (row.isStuck) return style.bold(style.red('!'));
	const {glyph, paint} = livenessStyles[row.liveness];
	return row.isFailing || row.conversation?.cannotStart ? style.red('✗') : (row.isMissing ? style.red : paint)(glyph);
}

export const pinOf = ({isPinned}: FleetRow): string => (isPinned ? style.blue(' ◆') : '');

export function alarmOf(row: FleetRow): string | undefined {
	if (row.isMissing) return style.bold(style.red('missing'));
	if (row.isStuck) return style.bold(style.red('stuck'));
	return row.isFailing ? style.red('failing') : undefined;
}

/** `stuck: 1 running, 40 queued`, or `stuck 1+40` in less room. Empty unless something runs or is queued. */
function workOf({summary}: FleetRow, word: string, room: number): string {
	const load = summary?.load;
	if (!load || load.running + load.queued === 0) return '';
	const counts = compact(load.running + load.waiting) + (load.queued > 0 ? `+${compact(load.queued)}` : '');
	return firstFitting([`${word}: ${loadText(load)}`, `${word} ${counts}`], room);
}

/** The one thing most worth knowing about a row, unless all is quiet. */
function stateOf(row: FleetRow, now: number, room: number): string {
	const {conversation, liveness} = row;
	const alarm = alarmOf(row) ?? '';
	const question = conversation?.cards[0]?.question;
	if (question)
		return style.bold(style.yellow(firstFitting([`waiting ${stopwatch(now - question.since)}`, 'waiting'], room)));
	if (liveness === 'offline' || liveness === 'unknown') return row.isMissing ? alarm : style.dim(liveness);
	if (row.isStuck) return style.bold(style.red(workOf(row, 'stuck', room) || 'stuck'));
	if (conversation?.isBusy) return style.cyan('streaming');
	if (conversation?.cannotStart) return style.red('cannot start');
	if (alarm) return alarm;
	if (conversation?.hasFailed) return style.red('failed');
	if (conversation?.isUnread) return style.bold('unread');
	if (row.warning) return style.red(row.warning);
	if (liveness === 'late') return style.yellow('late');
	if (row.foreignVersion) return style.yellow(`v${row.foreignVersion}`);
	const work = workOf(row, 'busy', room);
	return work ? style.cyan(work) : style.magenta(availabilityOf(row));
}

export function fleetLine(app: App, row: FleetRow, width: number, now: number): string {
	const task = app.project?.tasks.all.get(row.address);
	if (task) return `${glyphOf(row)} ${taskLine(app, row, task, width - 2)}`;
	const {lead, trust, liveness} = row;
	const {paint} = livenessStyles[liveness];
	const you = row.address === app.hosting.address ? style.dim(' you') : '';
	const suffix = (row.copies > 1 ? ` ×${row.copies}` : '') + pinOf(row) + you;

	const lastBeat = lead?.beats.at(-1);
	const age = style.dim((lastBeat === undefined ? '' : roughly(now - lastBeat)).padStart(3));
	const room = width - 2 - widthOf(suffix);
	const state = stateOf(row, now, room - widthOf(row.label) - 1);
	// The agents of `run` are this machine's own, so their heartbeats and keys are no news.
	if (app.project)
		return spread(`${glyphOf(row)} ${shorten(row.label, room - widthOf(state) - 1)}${suffix}`, state, width);
	const rich = state || (lead ? `${paint(beatStrip(lead, now))} ${age}` : '');
	const badge = trust ? trustPaint[trust](trustGlyphs[trust]) : ' ';
	const word = trust ? trustPaint[trust](trust.padEnd(8)) : ' '.repeat(8);

	const options = [width >= 50 && `${rich} ${word}`, `${rich} ${badge}`, `${state || age} ${badge}`, state || badge];
	const right = options.find(option => option && widthOf(row.label) + 1 + widthOf(option) <= room) || state || badge;
	const label = shorten(row.label, room - widthOf(right) - 1);
	return spread(`${glyphOf(row)} ${liveness === 'offline' ? style.dim(label) : label}${suffix}`, right, width);
}
