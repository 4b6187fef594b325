import {moment} from '../../core/text/time.js';
import {count} from '../../core/text/words.js';
import type {Decision} from '../../library/identity/receipt.js';
import {Failure} from '../../library/protocol/failure.js';
import {textBlocks} from '../../tui/text/block.js';
import {heading} from '../pages/fields.js';
import {page} from '../state/overlay.js';
import {senderLabel, trustPaint} from '../transcript/captions.js';
import {type Action, type Context, isEnterHeld} from './action.js';

const needsRequest = ({app}: Context): string | false =>
	!app.focus.requestThread?.request.isWaiting && 'Open a waiting inbox request first.';

function toggleHosting({app}: Context): void {
	const {hosting, inbox, focus, notices} = app;
	const stop = (): void => {
		void hosting.stop();
		notices.resolve('not asked');
		notices.say('Host mode is off.');
	};

	if (!hosting.isWanted) {
		app.startHosting();
		if (!app.bus.isUp) notices.say('Host mode starts once the server is back.');
	} else if (inbox.waiting.length === 0) stop();
	else {
		const question = `Stop hosting, and end ${count(inbox.waiting.length, 'request')} with an error?`;
		focus.overlay = {type: 'confirm', question, onYes: stop};
	}
}

function comeBack({app: {hosting, focus, notices, trusted}}: Context): void {
	const blocks = hosting.comeBack().flatMap(({at, from, gist}) => {
		const asker = `${senderLabel(from, trusted)}  ${trustPaint[from.trust](from.trust)}`;
		return [heading(`${moment(at, Date.now())}  ${asker}`), ...textBlocks(gist, {prefix: '┃ '})];
	});
	if (blocks.length > 0) focus.overlay = page('Turned away while you were away', () => blocks);
	else notices.say('You are back. Nothing was turned away.');
}

const needsOpenReply = (context: Context): string | false | undefined =>
	needsRequest(context) || (context.app.focus.requestThread?.asksForDecision && 'This request takes only a decision.');

const needsDecision = (context: Context): string | false =>
	needsRequest(context) ||
	(!context.app.focus.requestThread?.asksForDecision && 'This request asks for a reply, not a decision.');

const needsDesk = (context: Context): string | false =>
	needsRequest(context) || (!context.app.focus.requestThread?.request.desk && 'This request is not from a desk.');

function goAway({app: {hosting, inbox, bus}}: Context, note: string): void {
	hosting.awayNote = note;
	hosting.announce();
	// In an outage, the desks take everything back by themselves.
	if (bus.isUp) for (const thread of inbox.waiting) if (thread.request.desk?.isOurs) thread.act('pass');
}

function decide(context: Context, decision: Decision, note: string): Promise<void> | undefined {
	// A held Enter would complete the command from a letter or two, and then run it.
	if (isEnterHeld(context)) throw new Failure('invalid', 'Nothing was decided yet. Press Enter again.');
	return context.app.focus.requestThread?.decide(decision, note);
}

export const requestActions: Action[] = [
	{
		description: "take a desk's request, so that the others leave it to you",
		command: 'take',
		unavailable: context =>
			needsDesk(context) || (context.app.focus.requestThread?.request.desk?.isOurs && 'You have it already.'),
		run: ({app}) => app.focus.requestThread?.act('take'),
	},
	{
		description: "give a desk's request back to everyone",
		command: 'pass',
		argument: '[note]',
		unavailable: context =>
			needsDesk(context) || (!context.app.focus.requestThread?.request.desk?.isOurs && 'You have not taken it.'),
		run: ({app}, note) => app.focus.requestThread?.act('pass', note),
	},
	{
		description: 'ask the caller a question',
		command: 'ask',
		argument: '<question>',
		unavailable: needsOpenReply,
		run: ({app}, question) => app.focus.requestThread?.ask(question),
	},
	{
		description: 'tell the caller something, and keep the request open',
		command: 'say',
		argument: '<text>',
		unavailable: needsOpenReply,
		run: ({app}, text) => app.focus.requestThread?.say(text),
	},
	{
		description: 'refuse the request, or at a desk, leave it to the others',
		command: 'decline',
		argument: '[reason]',
		unavailable: needsRequest,
		run(context, reason) {
			const {focus, hosting} = context.app;
			// An error decides nothing, so the caller would only ask again.
			if (focus.requestThread?.asksForDecision && hosting.signingKey) return decide(context, 'reject', reason);
			return focus.requestThread?.decline(reason);
		},
	},
	{
		description: 'approve the request, and sign that',
		command: 'approve',
		argument: '[note]',
		unavailable: needsDecision,
		run: (context, note) => decide(context, 'approve', note),
	},
	{
		description: 'reject the request, and sign that',
		command: 'reject',
		argument: '[reason]',
		unavailable: needsDecision,
		run: (context, reason) => decide(context, 'reject', reason),
	},
];

export const hostingActions: Action[] = [
	{description: 'switch host mode on or off', command: 'host', run: toggleHosting},
	{
		description: 'turn new requests back with error 409',
		command: 'away',
		argument: '[note]',
		unavailable: ({app}) => !app.hosting.address && 'Host mode is off. Switch it on with /host.',
		run: goAway,
	},
	{
		description: 'take requests again, and list those that were turned away',
		command: 'back',
		unavailable: ({app}) => app.hosting.awayNote === undefined && 'You are not away.',
		run: comeBack,
	},
	{
		description: 'read earlier inbox requests',
		command: 'requests',
		unavailable: ({app: {inbox}}) => !inbox.entries.includes(inbox.archive) && 'There are no earlier requests.',
		run: ({app}) => app.focus.open(app.inbox.archive),
	},
];
