import {type PromptOptions, prompt, promptBy, type Route} from '../../library/caller/prompt.js';
import {PromptStream, type StreamOptions} from '../../library/caller/prompt-stream.js';
import {promisesCheckpoint} from '../../library/caller/reply-check.js';
import {promptEndpointOf} from '../../library/caller/request.js';
import {listen} from '../../library/connection/messages.js';
import type {Agent} from '../../library/protocol/agent.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {formatAddress} from '../../library/protocol/subjects.js';
import type {BusConnection} from '../bus/bus.js';
import {safe, safeLine} from '../text/safe.js';
import {epochOf} from './doubts.js';
import {KeptReply} from './kept-reply.js';
import {findStarts, type StoredStart} from './list.js';
import {startIsGone} from './problems.js';
import {readStored} from './reading.js';
import {decodeNote, encodeStart, type Note, type StartRecord} from './records.js';
import type {KeptSettings} from './setting.js';
import {KeptStream} from './stream.js';

/** Notes each answer in the stream, so that whoever reads the reply again is not asked again, nor goes on being asked. */
function answersIn(stream: KeptStream, idOf: () => string | undefined, notes: Note[] = []): StreamOptions['answers'] {
	const earlier = new Map(notes.flatMap(note => (note.type === 'answer' ? [[note.subject, note.hash]] : [])));
	return {
		get: subject => earlier.get(subject),
		set(subject, hash) {
			const id = idOf();
			if (id) void stream.note(id, {type: 'answer', subject, hash});
		},
		watch: listener =>
			listen(stream.nc, stream.subject(idOf() ?? '', 'note'), ({data}) => {
				const note = decodeNote(data);
				if (note?.type === 'answer') listener(note.subject, note.hash);
			}),
	};
}

type Sending = {readonly text: string; readonly mustKeep?: boolean} & PromptOptions;

/** Sends a prompt whose reply the stream captures. If it cannot, this warns and sends it unkept, unless `mustKeep`. */
export async function sendKept(
	{nc, tracker}: BusConnection,
	settings: KeptSettings,
	agent: Agent,
	{text, mustKeep, ...options}: Sending,
): Promise<{reply: PromptStream; id?: string; isKept?: true; warning?: string}> {
	const stream = await KeptStream.open(nc, settings);
	let problem: unknown;
	let keptId: string | undefined;
	const route: Route = async (request, wire) => {
		try {
			const info = await stream.info();
			const isPromised = promisesCheckpoint(agent, tracker);
			const epoch = isPromised ? undefined : await epochOf(stream, info);
			const {subject, extensions: advertised, attachmentsOk} = promptEndpointOf(agent);
			const extensions = advertised.filter(name => isPromised || name !== 'checkpoint');
			const {owner, name} = agent;
			const {id, record} = encodeStart({
				gist: safeLine(text),
				prompt: settings.isPrivate ? safe(text) : undefined,
				conversation: request.from && options.conversation,
				agent: {agent: agent.agent, owner, name, subject, extensions, attachmentsOk},
				request,
				epoch,
			});
			const sequence = await stream.store(id, 'call', record);
			const call = {id, sequence, epoch, leader: info.cluster?.leader, isPatient: options.outlastStalls};
			keptId = id;
			return {
				replySubject: stream.subject(id, 'reply'),
				source: listener => new KeptReply(stream, call, listener).send(wire),
			};
		} catch (error) {
			problem = error;
			throw error;
		}
	};

	// A host of ours then sends nothing that is not worth storing.
	const extras = {...options.extras, ...(agent.prompt?.extensions.includes('cancel') && {kept: true})};
	try {
		const answers = answersIn(stream, () => keptId);
		const reply = await promptBy(route, nc, agent, text, {...options, extras, answers});
		return {reply, id: keptId, isKept: true};
	} catch (error) {
		if (mustKeep || error !== problem) throw error;
		return {reply: await prompt(nc, agent, text, options), warning: `This reply is not kept. ${messageOf(error)}`};
	}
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

/** The one call that has this ID, or an ID that begins with it. */
async function findStart(stream: KeptStream, id: string): Promise<StoredStart> {
	const isValid = /^[\da-f]{1,32}$/.test(id);
	const subject = stream.subject(id, 'reply');
	const {state} = await stream.info(isValid ? subject : undefined);
	const [start, ...others] = isValid ? await findStarts(stream, id) : [];
	if (start && others.length === 0) return start;
	if (state.subjects?.[subject]) throw startIsGone();
	const problem = start
		? `${others.length + 1} kept calls have an ID that starts with ${id}. Give more of it.`
		: 'No call with that ID is kept. It may have aged out.';
	throw new Failure('invalid', `${problem} To list them, run: agent-console resume`);
}

/** A call that was sent earlier, by any process, with its reply from the start. */
export async function takeUp(
	{nc, tracker}: BusConnection,
	settings: KeptSettings,
	idOrPrefix: string,
	options: StreamOptions = {},
) {
	const stream = await KeptStream.open(nc, settings);
	const {id, record, sequence, time} = await findStart(stream, idOrPrefix.toLowerCase());
	const notes: Note[] = [];
	await readStored(stream, {subject: stream.subject(id, 'note'), from: sequence}, ({data}) => {
		const note = decodeNote(data);
		if (note) notes.push(note);
	});
	if (notes.some(({type}) => type === 'unheard')) {
		throw new Failure('unreachable', 'No agent took this prompt, so it has no reply. Send it again.', 'no responders');
	}

	const agent = agentOf(record);
	const witnessed = notes.flatMap(note => (note.type === 'whole' ? note.tally : []));
	const call = {
		id,
		sequence,
		epoch: record.epoch,
		storedAt: time.getTime(),
		witnessed,
		isShort: notes.some(({type}) => type === 'short'),
		isPrivate: settings.isPrivate,
		// A private bus has new keys each time that it starts, and no agent outlives it.
		isAgentGone: settings.isPrivate && record.request.from !== settings.identity?.signer.user,
		isPatient: options.outlastStalls,
	};
	const request = {...record.request, replySubject: stream.subject(id, 'reply')};
	const reply = new PromptStream(nc, agent, request, listener => new KeptReply(stream, call, listener).takeUp(), {
		...options,
		tracker,
		answers: answersIn(stream, () => id, notes),
	});
	return {id, agent, text: record.gist, files: [], reply, isKept: true};
}
