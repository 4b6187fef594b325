import type {ReactElement} from 'react';
import {safeLine} from '../../core/text/safe.js';
import {firstFitting, spread} from '../../tui/border.js';
import {Rows} from '../../tui/rows.js';
import {type Paint, style} from '../../tui/text/style.js';
import {widthOf} from '../../tui/text/width.js';
import type {App} from '../state/app.js';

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
		[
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
