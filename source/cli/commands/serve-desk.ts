import type {Notifier} from '../../core/approvals/notifier.js';
import {track} from '../../core/bus/bus.js';
import {Desk} from '../../core/desk/desk.js';
import {Members} from '../../core/desk/members.js';
import {machineName, ownerOf} from '../../core/inbox/registration.js';
import {type Listeners, ResponderService, type Served} from '../../core/programs/service.js';
import {isAddress} from '../../library/approvals/who.js';
import type {Connection} from '../../library/connection/connect.js';
import {ownKeysOf} from '../../library/connection/own-keys.js';
import {defaultDecisionMs} from '../../library/protocol/durations.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {type AddressParts, formatAddress} from '../../library/protocol/subjects.js';
import {withNotifier} from '../script/notifying.js';
import {log, type ServeOptions, serveWith} from './serve.js';

export type DeskOptions = ServeOptions & {readonly people: readonly string[]; readonly notify?: string};

/** A desk signs whatever any member replies, so with a person's key it would speak as that person. */
function checkOwnKeys(nc: Connection, {signingKey}: DeskOptions, members: Members, address: string): void {
	for (const key of ownKeysOf(nc, signingKey?.user)) {
		if (!members.hasKey(key) && members.keys.namesOf(key).every(isAddress)) continue;
		const remedy = `Make it one with keygen, and run: agent-console trust ${address} <that key>`;
		throw new Failure('invalid', `A desk needs a key of its own, and this one is ${members.nameOf(key)}'s. ${remedy}`);
	}
}

/** By default, the address at which its key is trusted. */
function addressOf(nc: Connection, options: DeskOptions): AddressParts {
	const {agent, trusted, signingKey} = options;
	const owner = ownerOf(nc, options);
	const prefix = `${agent}/${owner}/`;
	const names = ownKeysOf(nc, signingKey?.user).flatMap(key => trusted.load().namesOf(key));
	const listed = names.find(name => name.startsWith(prefix))?.slice(prefix.length);
	return {agent, owner, name: options.name ?? listed ?? machineName()};
}

async function startDesk(
	nc: Connection,
	options: DeskOptions,
	listeners: Listeners,
	notifier?: Notifier,
): Promise<Served> {
	const {people, trusted, answerWithinSeconds} = options;
	const place = addressOf(nc, options);
	const address = formatAddress(place);
	const members = new Members(people, trusted, log);
	checkOwnKeys(nc, options, members, address);
	const connection = track(nc);
	connection.discovered.catch(error => log(messageOf(error)));
	const withinMs = answerWithinSeconds ? answerWithinSeconds * 1000 : defaultDecisionMs;
	const onCountChanged = (): void => service.beat();
	const desk = new Desk(connection, {address, people, members, withinMs, notifier, log, onCountChanged});
	const service = new ResponderService({...options, ...place}, desk, listeners);
	return service.start(nc).catch(async error => {
		await desk.stop();
		throw error;
	});
}

export const serveDesk = (options: DeskOptions): Promise<number> =>
	withNotifier(
		options.notify,
		notifier => serveWith(options, (nc, _env, listeners) => startDesk(nc, options, listeners, notifier)),
		log,
	);
