import {signerOfReply} from '../../core/approvals/wording.js';
import type {OpeningRecord, Outcome, SenderNote, Verdict} from '../../core/calls/events.js';
import {safeLine} from '../../core/text/safe.js';
import {duration, moment, stopwatch} from '../../core/text/time.js';
import {dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {KeyList} from '../../library/approvals/key-list.js';
import {shortKey} from '../../library/identity/keys.js';
import type {Chain} from '../../library/trace/trace-log.js';
import {type Paint, style} from '../../tui/text/style.js';
import type {Turn} from './turn.js';

/** The official callers' default ceiling on a whole reply, which no ack extends. */
const callersGiveUpMs = 10 * 60_000;

export const trustPaint: Record<SenderNote['trust'], Paint> = {
	verified: style.green,
	claimed: style.yellow,
	unsigned: style.dim,
};

const outcomePaint: Partial<Record<Outcome, Paint>> = {
	complete: style.dim,
	sent: style.green,
	approved: style.green,
	rejected: style.red,
	cancelled: style.dim,
	error: style.red,
	declined: style.dim,
	answered: style.dim,
	'stopped listening': style.dim,
};

export const keyOf = ({id}: SenderNote): string | undefined => id?.slice(id.lastIndexOf('.') + 1);

const trustedName = (from: SenderNote, trusted?: TrustedKeys): string | undefined =>
	from.trust === 'verified' ? trusted?.nameOf(keyOf(from) ?? '') : undefined;

/** What a sender goes by. Never its `name`, which is unsigned and could pass for a verified address. */
export function senderLabel(from: SenderNote, trusted?: TrustedKeys): string {
	const key = keyOf(from);
	// Anyone can register any address, so one that belongs to a trusted key is not shown for another.
	const address = from.address && trusted?.latest.keysOf(from.address).length ? undefined : from.address;
	return trustedName(from, trusted) ?? address ?? (key === undefined ? 'anonymous' : shortKey(key));
}

/** An error's text starts with its code, so it needs no word before it. */
export const verdictText = ({outcome, text}: Verdict): string => (outcome === 'error' ? text : dotted(outcome, text));

export const paintVerdict = (verdict: Verdict, text = verdictText(verdict)): string =>
	(outcomePaint[verdict.outcome] ?? style.yellow)(text);

/** Such as `alice (claimed) → deployer → you`. */
function chainCaption(chain: Chain, trusted?: TrustedKeys): string {
	const links = chain.map((key, index) => {
		if (key === null) return style.dim('unknown');
		const name = trusted?.nameOf(key) ?? shortKey(key);
		return index === chain.length - 1 ? name : `${name}\u00a0${trustPaint.claimed('(claimed)')}`;
	});
	return `${style.dim('chain')} ${[...links, 'you'].join(' → ')}`;
}

/** Whose word the sender is. Anyone can claim to be a desk. */
export const deskCaption = ({address, isTrusted}: NonNullable<SenderNote['desk']>): string =>
	isTrusted ? `by the word of the desk ${address}` : `by the word of ${address}, a desk whose key you do not trust`;

export function askerCaption({from, opening, display}: Turn): string {
	const time = style.dim(moment(opening.at - (from?.desk?.waitedMs ?? 0), display.now));
	const queued = opening.type === 'prompt' && opening.wasQueued ? style.dim(' · was queued') : '';
	if (!from) return `${style.bold(style.blue('you'))}  ${time}${queued}`;
	return [
		`${style.bold(style.cyan(senderLabel(from, display.trusted)))}  ${trustPaint[from.trust](from.trust)}  ${time}`,
		from.desk && (from.desk.isTrusted ? style.dim : style.yellow)(deskCaption(from.desk)),
		from.id && style.dim(`${from.trust === 'verified' ? 'id' : 'claims the id'}\u00a0${from.id}`),
		trustedName(from, display.trusted) && style.green('you trust this key'),
		from.name && style.dim(`unproved name: "${from.name}"`),
		from.chain && chainCaption(from.chain, display.trusted),
	]
		.filter(Boolean)
		.join('\n');
}

export function replierCaption({from, opening, firstTextAt, display}: Turn, agent: string): string {
	const name = style.bold(from ? style.blue('you') : style.cyan(agent));
	return `${name}  ${style.dim(moment(firstTextAt ?? opening.at, display.now))}`;
}

const dollars = (amount: number): string => `$${amount.toFixed(amount < 1 ? 4 : 2)}`;

function figures({opening, firstTextAt, ending, cost, page, edited, display}: Turn): string {
	// When a coding agent first speaks depends on what it had to do first. The console's own agents are all of that kind.
	const isChat = page === 0 && !edited && !display.hidesProof;
	return dotted(
		isChat && firstTextAt !== undefined && `first token ${duration(firstTextAt - opening.at)}`,
		ending && `took ${duration(ending.at - opening.at)}`,
		cost && dollars(cost.turnUsd) + (cost.totalUsd === undefined ? '' : ` of ${dollars(cost.totalUsd)}`),
	);
}

const paintedCounts = (files: string): string =>
	files.replace(/ ([+-])\d+(?= -\d|, | and |$)/g, (count, sign) => (sign === '+' ? style.green : style.red)(count));

const editedCaption = ({edited}: Turn): string | undefined =>
	edited && `${style.dim('edited')} ${paintedCounts(safeLine(edited, 2000))}`;

/** Only a key that the person trusts verifies anything. A reply without a receipt claims nothing. */
function proofCaption({receipt, display: {trusted, hidesProof}}: Turn): string | undefined {
	if (!receipt || hidesProof) return undefined;
	const {name, text} = signerOfReply(receipt, trusted?.latest ?? new KeyList());
	return name === undefined ? style.dim(text) : style.green(`verified · ${text}`);
}

/** What the person must know of a request before they answer it. */
function termsCaption(opening: OpeningRecord, age: number): string | undefined {
	const terms = opening.type === 'request' ? opening.terms : undefined;
	if (terms?.confirm) return style.bold(style.yellow('approve or reject'));
	// The official callers send no call ID, and so no terms.
	if (terms) return terms.expect && style.bold(`only the reply "${terms.expect}" passes`);
	const left = callersGiveUpMs - age;
	const ceiling =
		left > 0 ? `official callers may give up in ${stopwatch(left)}` : 'official callers may have given up at 10:00';
	return (left > 60_000 ? style.dim : style.red)(ceiling);
}

function requestCaption({opening, from, display, verdict, ending, receipt, live}: Turn): string {
	const age = (ending?.at ?? display.now) - opening.at + (from?.desk?.waitedMs ?? 0);
	if (!verdict)
		return dotted(style.yellow(`waiting ${stopwatch(age)}`), live?.review?.decided?.(), termsCaption(opening, age));
	// A caller is given time to come back, so the ending says nothing of when it left.
	const isTimed = ending && ending.outcome !== 'caller left';
	const facts = dotted(isTimed && `after ${stopwatch(age)}`, receipt && `signed as ${shortKey(receipt.by)}`);
	const isUnrecorded = display.unrecorded?.().some(each => each.receipt.envelope.payload === receipt?.envelope.payload);
	return dotted(paintVerdict(verdict), isUnrecorded && style.red('not recorded'), style.dim(facts));
}

/** The last lines of a turn: how it ended, or how it is going. */
export function closingCaption(turn: Turn): string {
	if (turn.from) return requestCaption(turn);
	const {verdict, opening, display} = turn;
	if (!verdict)
		return style.dim(
			dotted(
				`${turn.live?.call?.progress ?? display.whyOpen?.(opening.turn) ?? 'catching up'}… ${stopwatch(display.now - opening.at)}`,
				figures(turn),
			),
		);
	const lines = [
		verdict.outcome !== 'complete' && paintVerdict(verdict),
		editedCaption(turn),
		proofCaption(turn),
		style.dim(figures(turn)),
	];
	if (turn.page === 0 && turn.parts.length === 0 && verdict.outcome === 'complete')
		lines.unshift(style.dim('(an empty reply)'));
	return lines.filter(Boolean).join('\n');
}
