import {realpathSync} from 'node:fs';
import path from 'node:path';
import type {Connection} from '../../library/connection/connect.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {request} from '../../library/connection/messages.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {Failure} from '../../library/protocol/failure.js';
import {type AddressParts, formatAddress, subjectFor, toToken} from '../../library/protocol/subjects.js';
import {explaining} from '../files/problem.js';
import {ownerOf} from '../inbox/registration.js';
import type {Log} from '../programs/log.js';
import {type Listeners, ResponderService, type Served, type ServeSettings} from '../programs/service.js';
import {safeLine} from '../text/safe.js';
import type {AgentKind} from './agents/kind.js';
import {type Approvers, askingApprovers} from './approvers.js';
import {CodingAgent, type Workplace} from './coding-agent.js';
import {byName} from './controls/controls.js';
import {type LaunchSettings, termsOf} from './launcher.js';
import {askingCaller} from './permission.js';
import type {Session} from './session.js';
import {type StartListener, whyNotStarted} from './sessions.js';

/** Only a retry sends a prompt again, and it comes soon. The agent keeps the whole conversation itself. */
const maxKeptReplyBytes = 512 * 1024;
const statusMs = 2000;

export type CodingAgentSettings = ServeSettings &
	Omit<LaunchSettings, 'hasApprovers'> & {
		readonly allowsAlways?: boolean;
		readonly workplace?: Workplace;
		readonly budget?: number;
		/** Who decides on the agent's requests, in place of each prompt's caller. */
		readonly approvers?: Approvers;
		/** Makes the description that callers see from what we can promise. */
		describe?(promise: string): string;
	};

export type HostedAgent = Served & {
	readonly kind: AgentKind;
	/** Starts a process unless one is running, and says what is in force in it. Throws why it cannot, with the remedy. */
	warmUp(options?: {signal?: AbortSignal; conversation?: string}): Promise<string[]>;
	/** Ends its idle processes. The next prompt starts one again. */
	rest(): void;
};

type StartOptions = {
	/** Gives up the start. */
	readonly signal?: AbortSignal;
	/** Takes the address at once, and leaves the process to the first prompt or `warmUp`. */
	readonly isLazy?: boolean;
};

const inForce = ({options: {mode}, launch, warning}: Session): string[] => [
	`Mode ${mode}: ${termsOf(launch, mode)}`,
	...launch.projectRuns,
	...(warning ? [warning] : []),
];

/** The next prompt of a conversation would reach either instance, and only one has the session. */
async function refuseShared(nc: Connection, place: AddressParts): Promise<void> {
	// If this login may not ask for status, we cannot tell, and take the address as free.
	const reply = await request(nc, subjectFor('status', place), {timeoutMs: statusMs}).catch(() => undefined);
	if (!reply || reply.isNoResponders) return;
	const problem = `An agent already runs at ${formatAddress(place)}, and a coding agent cannot share an address.`;
	throw new Failure('invalid', `${problem} Stop that one, or give another --name.`);
}

/** An address has only Latin letters and digits. */
const losesLetters = (name: string): boolean => /(?![a-z\d])[\p{L}\p{N}\p{So}]/iu.test(name.normalize('NFKD'));

/** A folder's name as the last token of an address. What that cannot spell is told apart by a hash. */
function tokenOf(folderName: string): string {
	const plain = toToken(folderName).slice(0, 56);
	if (!losesLetters(folderName)) return plain || 'root';
	return `${plain || 'folder'}-${sha256(folderName.normalize()).slice(0, 6)}`;
}

/** Who decides on the agent's steps, and within what time. */
function askingOf(nc: Connection, settings: CodingAgentSettings, address: string, log: Log) {
	const {approvers, trusted, allow, allowsAlways = false, answerWithinSeconds = 3600} = settings;
	const withinMs = answerWithinSeconds * 1000;
	if (!approvers) return {asker: askingCaller(nc, withinMs), withinMs, offersAlways: allowsAlways};
	const asker = askingApprovers(nc, {...approvers, address, trusted, knowsSenders: allow.length > 0, withinMs, log});
	return {asker, withinMs, offersAlways: false};
}

/**
 * Puts an agent on the bus. Unless it `isLazy`, it must first be seen to start in the mode that asks.
 * Nothing is printed: all news goes to the listeners.
 */
export async function serveAgent(
	nc: Connection,
	settings: CodingAgentSettings,
	listeners: Listeners & StartListener,
	options: StartOptions,
): Promise<HostedAgent> {
	const {kind, agent, approvers} = settings;
	const folder = explaining('work in', settings.folder, () => realpathSync.native(settings.folder));
	const folderName = path.basename(folder);
	const place = {agent, owner: ownerOf(nc, settings, agent), name: settings.name ?? tokenOf(folderName)};
	const address = formatAddress(place);
	const asking = askingOf(nc, settings, address, listeners.log);
	const responder = new CodingAgent({
		...settings,
		...listeners,
		folder,
		address,
		hasApprovers: approvers !== undefined,
		turnSettings: () => ({...asking, maxPayload: maxPayloadOf(nc)}),
	});
	const about = settings.describe?.(await responder.terms()) ?? responder.description;
	const {description = losesLetters(folderName) ? `${safeLine(folderName, 60)}: ${about}` : about} = settings;
	const service = new ResponderService(
		{...settings, ...place, session: place.name, description, maxKeptReplyBytes},
		responder,
		listeners,
	);

	const {sessions} = responder;
	const stopping = new AbortController();
	const warmUp: HostedAgent['warmUp'] = ({signal = stopping.signal, conversation} = {}) =>
		sessions
			.warmUp(AbortSignal.any([signal, stopping.signal]), conversation && byName(conversation))
			.then(inForce, error => {
				throw whyNotStarted(error, sessions.kind);
			});
	const stop = (): Promise<void> => {
		stopping.abort();
		return service.stop();
	};

	try {
		if (!options.isLazy) await warmUp(options);
		await refuseShared(nc, place);
		return {...(await service.start(nc)), kind, warmUp, rest: () => void sessions.closeIdle(), stop};
	} catch (error) {
		await stop();
		throw error;
	}
}
