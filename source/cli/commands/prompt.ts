import {type BusConnection, track} from '../../core/bus/bus.js';
import {agentFor, findRecipient, TargetFailure} from '../../core/bus/targets.js';
import {Call} from '../../core/calls/call.js';
import {fileLimit, sendPrompt} from '../../core/calls/source.js';
import {checkFilesFit, type FileToSend, inspectFile} from '../../core/files/attachments.js';
import {prepareFolder} from '../../core/files/save.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {payloadLimit, promptEndpointOf} from '../../library/caller/request.js';
import {type Agent, speaksOurVersion} from '../../library/protocol/agent.js';
import {newCallId} from '../../library/protocol/extensions.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, whyEmpty, withConnection} from '../script/connection.js';
import {note} from '../script/output.js';
import {present} from './prompt/present.js';
import {checkProof, keysForTarget} from './prompt/proof.js';
import {Reporter} from './prompt/reporter.js';
import {PromptInput} from './prompt/stdin.js';

export type PromptCommandOptions = ScriptOptions & {
	readonly target: string;
	/** Stdin alone is the prompt if this is missing, or `-`. */
	readonly text?: string;
	readonly readsStdin: boolean;
	readonly attach: readonly string[];
	readonly saveTo?: string;
	readonly answer?: string;
	readonly expect?: string;
	readonly needsProof: boolean;
	readonly from: readonly string[];
	readonly trusted: TrustedKeys;
	readonly idleTimeoutSeconds?: number;
};

type Job = PromptCommandOptions & {
	readonly files: readonly FileToSend[];
	/** Those of `from`. */
	readonly keys: readonly string[];
	readonly input: PromptInput;
	readonly reporter: Reporter;
};

async function findAgent(connection: BusConnection, target: string): Promise<Agent> {
	const {nc, tracker} = connection;
	try {
		return agentFor(tracker, await findRecipient(connection, target));
	} catch (error) {
		if (!(error instanceof TargetFailure) || error.matches > 0) throw error;
		const {length} = tracker.instances;
		throw new Failure(error.kind, `${length > 0 ? '' : `${error.message} `}${whyEmpty(nc, target, length)}`);
	}
}

async function converse(connection: BusConnection, job: Job): Promise<void> {
	const {nc, tracker} = connection;
	const {files, input, idleTimeoutSeconds, expect, needsProof, trusted} = job;
	const agent = await findAgent(connection, job.target);
	const {extensions} = promptEndpointOf(agent);
	const keys = !needsProof || job.keys.length > 0 ? job.keys : keysForTarget(trusted, agent, job.target);
	if (!speaksOurVersion(agent.metadata)) note('This agent speaks another protocol version, so it may misbehave.');
	if (files.length > 0) checkFilesFit(files, fileLimit(connection, agent));
	if (job.saveTo !== undefined) prepareFolder(job.saveTo);
	const text = await input.read(payloadLimit(nc, agent));

	// A missed ping proves a death only after one that was answered, so the first goes ahead of the prompt.
	const [instance] = tracker.at(agent.address);
	if (instance) tracker.ping(instance).catch(() => {});
	const idleTimeoutMs = idleTimeoutSeconds && idleTimeoutSeconds * 1000;
	const callId = needsProof || extensions.length > 0 ? newCallId() : undefined;
	// So that a person can see which word passes.
	const extras = callId && expect !== undefined ? {expect} : undefined;
	const call = new Call(await sendPrompt(connection, agent, {text, files}, {idleTimeoutMs, callId, extras}));
	await present(call, job.reporter, {...job, isStdinUsed: input.isUsed});
	if (needsProof) checkProof(call, keys, trusted);
}

export async function runPrompt(options: PromptCommandOptions): Promise<number> {
	const reporter = new Reporter(options);
	try {
		const files = options.attach.map(inspectFile);
		if (options.needsProof) options.trusted.load();
		const keys = options.from.flatMap(who => options.trusted.keysOf(who, '--from'));
		const input = new PromptInput(options);
		await withConnection(options.connect, nc => {
			const connection = track(nc);
			return converse(connection, {...options, files, keys, input, reporter}).finally(() => connection.tracker.stop());
		});
	} catch (error) {
		reporter.end(error);
		throw error;
	}

	reporter.end();
	return 0;
}
