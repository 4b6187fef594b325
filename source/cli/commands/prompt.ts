import {checkFilesFit, type FileToSend, inspectFile, readFiles} from '../../core/files/attachments.js';
import {prepareFolder} from '../../core/files/save.js';
import {prompt} from '../../library/caller/prompt.js';
import {checkAttachmentsOk, payloadLimit, promptEndpointOf} from '../../library/caller/request.js';
import {Tracker} from '../../library/caller/tracker.js';
import type {Connection} from '../../library/connection/connect.js';
import type {Message} from '../../library/connection/messages.js';
import {speaksOurVersion} from '../../library/protocol/agent.js';
import {decodeChunk} from '../../library/protocol/chunks.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {note} from '../script/output.js';
import {follow} from './prompt/follow.js';
import {Reporter} from './prompt/reporter.js';
import {readPrompt} from './prompt/stdin.js';
import {findTarget} from './prompt/target.js';

export type PromptCommandOptions = ScriptOptions & {
	readonly target: string;
	/** Read from stdin if missing. */
	readonly text?: string;
	readonly attach: readonly string[];
	readonly saveTo?: string;
	readonly answer?: string;
	readonly expect?: string;
	readonly idleTimeoutSeconds?: number;
};

type Job = PromptCommandOptions & {readonly files: readonly FileToSend[]; readonly reporter: Reporter};

async function converse(nc: Connection, tracker: Tracker, job: Job): Promise<void> {
	const {files, expect, idleTimeoutSeconds} = job;
	const agent = await findTarget(nc, tracker, job.target);
	const {subject} = promptEndpointOf(agent);
	if (!speaksOurVersion(agent.metadata)) note('This agent speaks another protocol version, so it may misbehave.');
	const limit = payloadLimit(nc, agent);
	if (files.length > 0) checkAttachmentsOk(agent);
	checkFilesFit(files, limit);
	if (job.saveTo !== undefined) prepareFolder(job.saveTo);
	const text = job.text ?? (await readPrompt(limit));

	let hasHole = false;
	const lookForHoles = (message: Message): void => {
		hasHole ||= message.subject !== subject && decodeChunk(message).type === 'malformed';
	};

	// A missed ping proves a death only after one that was answered, so the first goes ahead of the prompt.
	const [instance] = tracker.at(agent.address);
	if (instance) tracker.ping(instance).catch(() => {});
	const stream = await prompt(nc, agent, text, {
		attachments: readFiles(files, limit),
		idleTimeoutMs: idleTimeoutSeconds && idleTimeoutSeconds * 1000,
		tracker,
		onMessage: expect === undefined ? undefined : lookForHoles,
	});
	await follow(stream, job.reporter, {answer: job.answer, expect, isStdinUsed: job.text === undefined});
	if (hasHole) throw new Failure('incomplete', 'Part of the reply was unreadable, so it cannot count as expected.');
}

export async function runPrompt(options: PromptCommandOptions): Promise<number> {
	const reporter = new Reporter(options);
	try {
		const files = options.attach.map(inspectFile);
		await withConnection(options.connect, nc => {
			const tracker = new Tracker(nc);
			return converse(nc, tracker, {...options, files, reporter}).finally(() => tracker.stop());
		});
	} catch (error) {
		reporter.end(error);
		throw error;
	}

	reporter.end();
	return 0;
}
