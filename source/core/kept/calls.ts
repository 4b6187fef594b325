import {liveRoute, type PromptOptions, promptBy, type Route} from '../../library/caller/prompt.js';
import {PromptStream, type StreamOptions} from '../../library/caller/prompt-stream.js';
import {promptEndpointOf} from '../../library/caller/request.js';
import type {Settings} from '../../library/connection/settings.js';
import type {Agent} from '../../library/protocol/agent.js';
import {isCallId} from '../../library/protocol/extensions.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {formatAddress} from '../../library/protocol/subjects.js';
import type {BusConnection} from '../bus/bus.js';
import {safeLine} from '../text/safe.js';
import {type KeptCall, KeptReply, startIsGone} from './kept-reply.js';
import {readStored} from './reading.js';
import {decodeNote, decodeStart, encodeNote, encodeStart, type StartRecord} from './records.js';
import {keptNames} from './setting.js';
import {KeptStream} from './stream.js';

const maxListed = 100;

/** Notes each answer in the stream, so that whoever reads the reply again is not asked again. */
function answersIn(
	stream: KeptStream,
	call: () => string | undefined,
	earlier = new Map<string, string>(),
): StreamOptions['answers'] {
	return {
		get: subject => earlier.get(subject),
		set(subject, hash) {
			const id = call();
			if (id) stream.store(id, 'note', encodeNote({type: 'answer', subject, hash})).catch(() => {});
		},
	};
}

type Sending = {readonly text: string; readonly mustKeep?: boolean} & PromptOptions;

/** Sends a prompt whose reply the stream captures. If it cannot, the reply is only heard, unless `mustKeep` is set. */
export async function sendKept(
	{nc}: BusConnection,
	settings: Settings,
	agent: Agent,
	sending: Sending,
): Promise<{reply: PromptStream; id?: string; isKept?: true; warning?: string}> {
	const {text, mustKeep, ...options} = sending;
	const stream = await KeptStream.open(nc, keptNames(settings));
	let warning: string | undefined;
	let kept: KeptCall | undefined;
	const route: Route = async (request, wire) => {
		try {
			const epoch = await stream.epoch(await stream.info());
			const {subject, extensions, attachmentsOk} = promptEndpointOf(agent);
			const {owner, name} = agent;
			const start: StartRecord = {
				gist: safeLine(text),
				agent: {agent: agent.agent, owner, name, subject, extensions: [...extensions], attachmentsOk},
				request,
				epoch,
			};
			const {id, record} = encodeStart(start);
			kept = {id, epoch, sequence: await stream.store(id, 'call', record), isPatient: options.outlastStalls};
		} catch (error) {
			if (mustKeep) throw error;
			warning = `This reply is not kept. ${messageOf(error)}`;
			return liveRoute(nc)(request, wire);
		}

		const call = kept;
		const reply = stream.subject(call.id, 'reply');
		return {replySubject: reply, source: listener => new KeptReply(stream, call, listener).send({...wire, reply}).stop};
	};

	const reply = await promptBy(route, nc, agent, text, {...options, answers: answersIn(stream, () => kept?.id)});
	return kept ? {reply, id: kept.id, isKept: true} : {reply, warning};
}

/** The agent as it was when it was prompted. It may be long gone. */
function agentOf({agent: {subject, extensions, attachmentsOk, ...parts}}: StartRecord): Agent {
	const unknown = {instanceId: '', description: '', version: '', metadata: {}, endpoints: []};
	return {
		...parts,
		...unknown,
		address: formatAddress(parts),
		prompt: {subject, extensions, attachmentsOk, minSenderTrust: 'any'},
	};
}

/** A call that was sent earlier, by any process, with its reply from the start. */
export async function takeUp(
	{nc, tracker}: BusConnection,
	settings: Settings,
	id: string,
	options: StreamOptions = {},
) {
	const unknown = new Failure(
		'invalid',
		'No call with that ID is kept. It may have aged out. To list them, run: agent-console resume',
	);
	if (!isCallId(id)) throw unknown;
	const stream = await KeptStream.open(nc, keptNames(settings));
	await stream.info();
	const stored = await stream.get('first', id, 'call');
	const start = stored && decodeStart(id, stored.data);
	if (!start) throw (await stream.get('last', id, 'reply')) ? startIsGone() : unknown;

	const [earlier, witnessed] = [new Map<string, string>(), new Set<string>()];
	await readStored(stream, stream.subject(id, 'note'), ({data}) => {
		const note = decodeNote(data);
		if (note?.type === 'answer') earlier.set(note.subject, note.hash);
		if (note?.type === 'whole') witnessed.add(note.tally);
	});
	const agent = agentOf(start);
	const call = {id, sequence: stored.seq, epoch: start.epoch, witnessed, isPatient: options.outlastStalls};
	const request = {...start.request, replySubject: stream.subject(id, 'reply')};
	const reply = new PromptStream(nc, agent, request, listener => new KeptReply(stream, call, listener).follow().stop, {
		...options,
		tracker,
		answers: answersIn(stream, () => id, earlier),
	});
	return {id, agent, text: start.gist, files: [], reply, isKept: true};
}

export type ListedCall = {
	readonly id: string;
	readonly address: string;
	readonly sent: string;
	readonly text: string;
	readonly state: 'ended' | 'open';
};

/** The latest calls, oldest first. */
export async function listCalls(stream: KeptStream): Promise<ListedCall[]> {
	const found = new Map<string, Omit<ListedCall, 'state'>>();
	await stream.info();
	await readStored(stream, stream.subject('*', 'call'), ({subject, data, time}) => {
		const id = subject.split('.').at(-2) ?? '';
		const start = decodeStart(id, data);
		if (start && !found.has(id))
			found.set(id, {id, address: formatAddress(start.agent), sent: time.toISOString(), text: start.gist});
		const [oldest = ''] = found.keys();
		if (found.size > maxListed) found.delete(oldest);
	});
	const calls: ListedCall[] = [];
	for (const call of found.values()) {
		const last = await stream.get('last', call.id, 'reply');
		calls.push({
			...call,
			state: last && (last.data.length === 0 || last.header.has('Nats-Service-Error-Code')) ? 'ended' : 'open',
		});
	}

	return calls;
}
