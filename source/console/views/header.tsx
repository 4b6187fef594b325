import type {ReactElement} from 'react';
import {safeLine} from '../../core/text/safe.js';
import {count, dotted} from '../../core/text/words.js';
import {groupBy} from '../../library/protocol/group-by.js';
import {firstFitting, spread} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {type Paint, style} from '../../tui/text/style.js';
import {widthOf} from '../../tui/text/width.js';
import type {App} from '../state/app.js';
import {glyphOf} from './fleet-line.js';
import {newsOf} from './news.js';

/** Fewer newcomers have their rows before anyone could read a note about them. */
const crowd = 20;

const badge = (paint: Paint, text: string): string => style.inverse(style.bold(paint(` ${text} `)));

function signingText({bus: {signing}, trusted}: App): string {
	if (!signing) return '';
	if (signing.signs) return `signing as ${trusted.describe(signing.identity.signer.user)}`;
	return (signing.isRequired ? style.red : style.dim)(`not signing: ${signing.reason}`);
}

function hostingText({hosting}: App, {isBrief = false} = {}): string {
	const {address, awayNote, sharers} = hosting;
	if (address === undefined) return hosting.isWanted ? style.dim('not hosting yet') : '';
	const state = awayNote === undefined ? 'hosting' : style.yellow(isBrief ? 'away' : 'away as');
	return `${state}${isBrief ? '' : ` ${address}`}${sharers > 1 ? style.yellow(` shared by ${sharers}`) : ''}`;
}

/** Each agent of `run` and what it is doing, since their chats take the place of the fleet. */
function ownText({own, fleet, focus, project}: App, {isBrief = false} = {}): string {
	if (project?.tasks.all.size) {
		// Tasks are too many, and their titles too long, to name each here. The badge counts those that wait.
		const others = own.filter(each => each !== focus.thread && each.cards.length === 0);
		const states = groupBy(others.map(newsOf).filter(Boolean), news => news);
		return dotted(count(project.tasks.all.size, 'task'), ...[...states].map(([news, {length}]) => `${length} ${news}`));
	}

	const hasOneFolder = new Set(own.map(({address}) => address.split('/')[2])).size === 1;
	const tabs = own.flatMap(conversation => {
		const row = fleet.find(conversation.address);
		if (!row) return [];
		const name = row.label.replace(hasOneFolder ? /\/.*/ : /\/[^/]*/, '');
		const isShown = conversation === focus.thread;
		const state = isShown ? '' : newsOf(conversation);
		if (isBrief) return `${glyphOf(row)} ${isShown ? style.bold(name) : state ? name : style.dim(name)}`;
		return [glyphOf(row), isShown ? style.bold(name) : name, state].filter(Boolean).join(' ');
	});
	return tabs.join(isBrief ? ' ' : '   ');
}

export function Header({app, width}: {readonly app: App; readonly width: number}): ReactElement {
	const {status, isUp, connection} = app.bus;
	const {length} = app.waiting;
	const missing = app.pinned.missing.size;
	const badges =
		(missing > 0 ? badge(style.red, `${missing} missing`) : '') +
		(length > 0 ? badge(style.yellow, `${length} waiting ^O`) : '');
	const unidentified = connection?.tracker.unidentified ?? 0;
	const search = isUp && unidentified >= crowd ? style.dim(` · finding ${unidentified} more`) : '';
	const state = (isUp ? style.green(status) : style.bold(style.yellow(status))) + search;
	const place = `${safeLine(app.label, 40)} · ${state}`;
	const rest = [signingText(app), hostingText(app)].filter(Boolean);
	const briefly = hostingText(app, {isBrief: true});
	// Which bus this is matters most to someone who is about to approve.
	const left = firstFitting(
		app.own.length > 0
			? [
					[style.bold('agent-console'), isUp ? safeLine(app.label, 40) : place, ownText(app)].join('   '),
					ownText(app),
					ownText(app, {isBrief: true}),
				]
			: [
					[style.bold('agent-console'), place, ...rest].join('   '),
					[place, ...rest].join('  '),
					[place, signingText(app), briefly].filter(Boolean).join('  '),
					[place, briefly].join('  '),
					[state, briefly].join('  '),
				],
		width - widthOf(badges) - 2,
	);
	return <Rows rows={[spread(` ${left}`, badges, width)]} width={width} />;
}
