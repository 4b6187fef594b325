import {isLive} from '../../core/fleet/running.js';
import {addKey} from '../../core/trust/changes.js';
import {whyNoName} from '../../library/approvals/key-lines.js';
import {ownerName} from '../../library/approvals/who.js';
import {isUserKey} from '../../library/identity/keys.js';
import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import {keyOf} from '../transcript/captions.js';
import type {Action, Context} from './action.js';

/** The key of the open request's sender, or the one that the selected agent signs with. */
function candidate({focus}: App): {key: string; name: string; subject?: string} {
	const from = focus.requestThread?.request.from;
	if (from && from.trust !== 'verified')
		throw new Failure('invalid', 'This sender did not sign, so there is no key to trust.');
	if (from) return {key: keyOf(from) ?? '', name: ownerName(from.address ?? '')};
	const {row} = focus;
	const live = row?.instances.filter(isLive) ?? [];
	const [key = '', other] = new Set(live.map(({agent: {metadata}}) => metadata.signing_nkey ?? metadata.user_nkey));
	if (other !== undefined)
		throw new Failure('invalid', 'Its instances show different keys. Add the right one with: agent-console trust');
	if (!isUserKey(key)) throw new Failure('invalid', 'This agent names no key, so there is none to trust.');
	return {key, name: ownerName(row?.address ?? ''), subject: live[0]?.agent.prompt?.subject};
}

function trust({app}: Context, given: string): void {
	const {key, name: suggested, subject} = candidate(app);
	const name = given || suggested;
	// A person's key verifies the replies of their program only once it is trusted for that address too.
	const known = subject ? app.trusted.latest.signerOf({by: key, subject}) : app.trusted.nameOf(key);
	if (known !== undefined && !given) throw new Failure('invalid', `You trust this key already, as ${known}.`);
	if (whyNoName(name)) throw new Failure('invalid', 'Give the key a name, as in: /trust alice');
	const other = app.trusted.entries.some(entry => entry.name === name)
		? `You trust another key as ${name} already. `
		: '';
	app.focus.overlay = {
		type: 'confirm',
		question: `${other}Trust this key as ${name}? Anyone can claim an address, so first compare it with one that its owner gave you.\n${key}`,
		onYes() {
			addKey(app.trusted, name, key);
			app.notices.say(`Trusted as ${name}.`);
		},
	};
}

export const trustActions: Action[] = [
	{
		description: "trust the selected agent's or sender's key, after asking",
		command: 'trust',
		argument: '[name]',
		unavailable: ({app: {focus}}) =>
			!focus.conversation && !focus.requestThread && 'Select an agent or a request first.',
		run: trust,
	},
];
