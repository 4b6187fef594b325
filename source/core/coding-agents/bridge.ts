import {realpathSync} from 'node:fs';
import path from 'node:path';
import type {Connection} from '../../library/connection/connect.js';
import {maxPayloadOf} from '../../library/connection/delivery.js';
import {request} from '../../library/connection/messages.js';
import type {Env} from '../../library/connection/options.js';
import {Failure, RequestRejectedError} from '../../library/protocol/failure.js';
import {formatAddress, subjectFor, toToken} from '../../library/protocol/subjects.js';
import {explaining} from '../files/problem.js';
import {safeName} from '../history/layout.js';
import {ownerOf} from '../inbox/registration.js';
import {type ProgramCommand, runnable} from '../programs/find.js';
import {Guard} from '../programs/guard.js';
import {type Listeners, ProgramService, type Served, type ServeSettings} from '../programs/service.js';
import {safeLine} from '../text/safe.js';
import {LoginNeeded} from './agent-process.js';
import {type Approvers, askingApprovers} from './approvers.js';
import {withAskingRules} from './asking-rules.js';
import {Budget} from './budget.js';
import {CodingAgent} from './coding-agent.js';
import {type KnownAgent, knownAgents} from './known.js';
import {askingCaller} from './permission.js';
import type {Session} from './session.js';
import {Sessions} from './sessions.js';
import {Store} from './store.js';

/** However few prompts may run at once, this many conversations keep their processes. */
const leastLiveSessions = 4;
/** Only a retry sends a prompt again, and it comes soon. The agent keeps the whole conversation itself. */
const maxKeptReplyBytes = 512 * 1024;
const statusMs = 2000;
const allKnown: readonly KnownAgent[] = Object.values(knownAgents);

export type CodingAgentSettings = ServeSettings & {
	/** Missing for any other ACP agent. */
	readonly known?: KnownAgent;
	readonly command: ProgramCommand;
	readonly folder: string;
	/** The agent gets all of these, so they must hold no secret of ours. */
	readonly env: Env;
	readonly mode?: string;
	readonly allowsAlways?: boolean;
	/** The most that it may spend in a day, in the currency that it reports. */
	readonly budget?: number;
	/** Who decides on the agent's requests, in place of each prompt's caller. */
	readonly approvers?: Approvers;
	/** Set where all who can prompt are one person, whose key may change. A conversation then goes by its name alone. */
	readonly hasOneSender?: boolean;
};

export type ServedCodingAgent = Served & {
	/** Says which mode it is in, and what runs unasked in that. */
	readonly modeNote: string;
};

function modeNoteOf({mode, known}: Session): string {
	if (!known) return `Mode ${mode}. Only the agent's own manual can say what runs unasked in it.`;
	if (!known.askingModes.includes(mode)) return `Mode ${mode}, in which ${known.title} may make changes unasked.`;
	return `Mode ${mode}: ${known.title} asks before a change. Unasked: ${known.unasked}; whatever its own settings allow.`;
}

/** The next prompt of a conversation would reach either instance, and only one has the session. */
async function refuseShared(nc: Connection, place: {agent: string; owner: string; name: string}): Promise<void> {
	// If this login may not ask for status, we cannot tell, and take the address as free.
	const reply = await request(nc, subjectFor('status', place), {timeoutMs: statusMs}).catch(() => undefined);
	if (!reply || reply.isNoResponders) return;
	const problem = `An agent already runs at ${formatAddress(place)}, and a coding agent cannot share an address.`;
	throw new Failure('invalid', `${problem} Stop that one, or give another --name.`);
}

function whyNotStarted(error: unknown, {known, command}: CodingAgentSettings): unknown {
	if (!(error instanceof RequestRejectedError)) return error;
	const title = known?.title ?? safeLine(command[0]);
	if (!(error instanceof LoginNeeded)) return new Failure('invalid', `Cannot serve ${title}: ${error.message}.`);
	return new Failure('invalid', `${title} is not logged in. ${known?.logIn ?? 'Run it by itself, and log in.'}`);
}

/**
 * Puts a coding agent on the bus, once it has been seen to start in the mode that asks. Any number may run in one
 * process. `signal` gives up the start. Nothing is printed: all news goes to `listeners`.
 */
export async function serveCodingAgent(
	nc: Connection,
	settings: CodingAgentSettings,
	listeners: Listeners,
	signal = new AbortController().signal,
): Promise<ServedCodingAgent> {
	const {log} = listeners;
	const {
		known,
		mode,
		agent,
		concurrency,
		approvers,
		trusted,
		hasOneSender = false,
		answerWithinSeconds = 3600,
	} = settings;
	const folder = explaining('work in', settings.folder, () => realpathSync.native(settings.folder));
	const owner = ownerOf(nc, settings, agent);
	const {name = toToken(path.basename(folder)).slice(0, 56) || 'root'} = settings;
	const command = runnable(settings.command, settings.env);
	// An agent that was not named may still be one of those that we know.
	const env = Object.assign({...settings.env, PWD: folder}, ...(known ? [known] : allKnown).map(each => each.env));
	const address = formatAddress({agent, owner, name});
	const store = new Store(address, folder, env);
	const budget = settings.budget === undefined ? undefined : new Budget(settings.budget, store, log);
	const guard = new Guard(env, log);
	const hasApprovers = approvers !== undefined;
	const onSpent = (amount: number): void => budget?.add(amount);
	const start = withAskingRules({command, env}, known, hasOneSender);
	const launch = {...start, folder, guard, known, mode, hasApprovers, hasOneSender, log, onSpent};
	const sessions = new Sessions(launch, store, Math.max(concurrency, leastLiveSessions));
	const withinMs = answerWithinSeconds * 1000;
	const asker = approvers
		? askingApprovers(nc, {...approvers, address, trusted, knowsSenders: settings.allow.length > 0, withinMs, log})
		: askingCaller(withinMs);
	const offersAlways = Boolean(settings.allowsAlways) && !hasApprovers;
	const responder = new CodingAgent({
		description: `${known?.title ?? 'A coding agent'}, served by agent-console`,
		sessions,
		store,
		budget,
		conversationOf: ({stream: {conversation}}) =>
			conversation && (hasOneSender ? safeName('named', conversation.name) : conversation.id),
		turnSettings: () => ({folder, asker, offersAlways, maxPayload: maxPayloadOf(nc)}),
		log,
		onStopped: () => guard.close(),
	});
	const service = new ProgramService({...settings, owner, name, maxKeptReplyBytes}, responder, listeners);
	try {
		const first = await sessions.openFirst(signal);
		await refuseShared(nc, {agent, owner, name});
		return {...(await service.start(nc)), modeNote: modeNoteOf(first)};
	} catch (error) {
		await service.stop();
		throw whyNotStarted(error, settings);
	}
}
