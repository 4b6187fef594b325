import type {BusConnection} from '../../core/bus/bus.js';
import {agentFor, findRecipient, TargetFailure} from '../../core/bus/targets.js';
import {Call} from '../../core/calls/call.js';
import {hasControls} from '../../core/calls/controls.js';
import {fileLimit, sendPrompt} from '../../core/calls/source.js';
import {checkFilesFit, inspectFile} from '../../core/files/attachments.js';
import {prepareFolder} from '../../core/files/save.js';
import {isKeeping, notKeeping} from '../../core/kept/setting.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {payloadLimit, promptEndpointOf} from '../../library/caller/request.js';
import {settingsOf} from '../../library/connection/connect.js';
import {type Agent, speaksOurVersion} from '../../library/protocol/agent.js';
import {newCallId} from '../../library/protocol/extensions.js';
import {Failure} from '../../library/protocol/failure.js';
import type {Trace} from '../../library/trace/thread.js';
import type {ReplyOptions} from '../arguments/reply-flags.js';
import {whyEmpty} from '../script/connection.js';
import {withFleet} from '../script/fleet.js';
import {note, print, printJson} from '../script/output.js';
import {present, reporting} from './prompt/present.js';
import {Proof} from './prompt/proof.js';
import {PromptInput} from './prompt/stdin.js';

export type PromptCommandOptions = ReplyOptions & {
	readonly target: string;
	/** The prompt's text. If it is missing or `-`, stdin alone is the prompt. */
	readonly text?: string;
	readonly readsStdin: boolean;
	readonly attach: readonly string[];
	readonly conversation?: string;
	readonly detaches: boolean;
	/** Values for a coding agent's options. */
	readonly set?: Readonly<Record<string, string>>;
	readonly trace: Trace;
};

async function findAgent(connection: BusConnection, target: string, trusted: TrustedKeys): Promise<Agent> {
	const {nc, tracker} = connection;
	try {
		return agentFor(tracker, await findRecipient(connection, target), trusted);
	} catch (error) {
		if (!(error instanceof TargetFailure) || error.matches > 0) throw error;
		const {length} = tracker.instances;
		throw new Failure(error.kind, `${length > 0 ? '' : `${error.message} `}${whyEmpty(nc, target, length)}`);
	}
}

/** Waits only for the first sign that the agent has the prompt. */
async function detach(call: Call, isJson: boolean): Promise<void> {
	const {id} = call.log;
	await new Promise<void>(resolve => call.log.read(({type}) => type !== 'prompt' && type !== 'change' && resolve()));
	const {failure} = call;
	call.stopListening();
	if (failure?.kind === 'incomplete') note(`The agent may still take it. To see, run: agent-console resume ${id}`);
	if (failure) throw failure;
	if (isJson) printJson({type: 'detached', id});
	else print(`${id}\n`);
}

export const runPrompt = (options: PromptCommandOptions): Promise<number> =>
	reporting(options, async reporter => {
		const {target, expect, idleTimeoutMs, conversation, detaches, trace, set} = options;
		const files = options.attach.map(inspectFile);
		const proof = new Proof(options);
		const input = new PromptInput(options);
		await withFleet(options, async connection => {
			const {nc, tracker} = connection;
			if (detaches && !isKeeping(settingsOf(nc))) throw notKeeping();
			const agent = await findAgent(connection, target, options.trusted);
			const {extensions} = promptEndpointOf(agent);
			if (set && !hasControls(agent)) throw new Failure('invalid', `${agent.address} has no options to --set.`);
			const check = proof.about(agent, target);
			if (!speaksOurVersion(agent.metadata)) note('This agent speaks another protocol version, so it may misbehave.');
			if (files.length > 0) checkFilesFit(files, fileLimit(connection, agent));
			if (options.saveTo !== undefined) prepareFolder(options.saveTo);
			const text = await input.read(payloadLimit(nc, agent));

			// A missed ping proves a death only after one that was answered, so the first goes ahead of the prompt.
			const [instance] = tracker.at(agent.address);
			if (instance) tracker.ping(instance).catch(() => {});
			const callId = options.needsProof || extensions.length > 0 ? newCallId() : undefined;
			// So that a person can see which word passes.
			const extras = callId && expect !== undefined ? {expect} : undefined;
			const call = new Call(
				await sendPrompt(
					connection,
					agent,
					{text, files, controls: set && {set}},
					{idleTimeoutMs, callId, extras, conversation, trace, mustKeep: detaches},
				),
			);
			if (detaches) return detach(call, options.isJson);
			await present(call, reporter, {...options, isStdinUsed: input.isUsed});
			check(call);
		});
	});
