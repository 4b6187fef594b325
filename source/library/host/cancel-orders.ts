import {once} from 'node:events';
import {setTimeout} from 'node:timers/promises';
import {listen, type Message} from '../connection/messages.js';
import {ownKeysOf} from '../connection/own-keys.js';
import {ConnectionState} from '../connection/state.js';
import type {SenderGate} from '../identity/gate.js';
import {type CancelResult, cancelSubjectOf, cancelWaitMs, decodeCancelOrder} from '../protocol/cancel-order.js';
import {attempt, Failure, ProtocolError, RequestRejectedError} from '../protocol/failure.js';
import {isPublishable} from '../protocol/subjects.js';
import type {AdmittedCall, AdmittedCalls} from './admitted-calls.js';
import type {AgentServiceOptions} from './options.js';
import {subjectOf} from './registration.js';
import {publishError} from './reply.js';

type Host = {
	readonly gate: SenderGate;
	readonly calls: AdmittedCalls;
	tellRefused(refusal: RequestRejectedError): void;
};

const idsOf = (calls: readonly AdmittedCall[]): string[] => calls.map(({reply}) => reply.id);

/** Takes the signed orders to cancel one instance's calls. */
export class CancelOrders {
	constructor(
		private readonly options: AgentServiceOptions,
		private readonly host: Host,
		private readonly onError: (error: unknown) => void,
	) {}

	/**
	 * Subscribes to this instance's cancel subject, and returns a function that unsubscribes. The subject is not one of
	 * the service's endpoints, since the server's refusal of an endpoint stops the whole service, and a host must still
	 * run under permissions that leave this subject out.
	 */
	listen(instanceId: string): () => void {
		const {nc, operators} = this.options;
		const subject = cancelSubjectOf(subjectOf('prompt', this.options), instanceId);
		if (!subject) return () => {};
		const onDenied = ({reason}: Failure): void => {
			if (!operators || reason !== 'denied') return;
			const problem = `No operator can cancel: this user may not subscribe to ${subject.replace(/[^.]+$/, '*')}.`;
			this.onError(new Failure('unreachable', `${problem} Ask the server's operator to allow it.`, 'denied'));
		};

		return listen(nc, subject, message => void this.#answer(message).catch(this.onError), onDenied);
	}

	async #answer(message: Message): Promise<void> {
		const {nc} = this.options;
		const result = await this.#obey(message).catch((error: unknown) => {
			if (!(error instanceof RequestRejectedError)) throw error;
			this.host.tellRefused(error);
			return error;
		});
		if (!message.reply || !isPublishable(message.reply) || !ConnectionState.of(nc).canSend) return;
		if (result instanceof RequestRejectedError) publishError(nc, message.reply, result);
		else nc.publish(message.reply, JSON.stringify(result));
	}

	async #obey(message: Message): Promise<CancelResult> {
		const {nameOfKey, onCancel} = this.options;
		const by = this.host.gate.signerOf(message);
		const order = decodeCancelOrder(message.data);
		if (!order) throw new ProtocolError('malformed cancel');
		const ids = order === 'all' ? undefined : new Set(order);
		const named = this.host.calls.all.filter(({reply}) => ids?.has(reply.id) ?? true);
		const isOperator = this.#isOperator(by);
		const allowed = named.filter(({from}) => isOperator || from === by);
		const refused = idsOf(named.filter(({from}) => !isOperator && from !== by));
		const name = attempt(() => nameOfKey?.(by), this.onError);
		if (named.length > 0) attempt(() => onCancel?.({by, cancelled: idsOf(allowed), refused}), this.onError);

		// Newest first, so that a freed slot starts nothing.
		for (const {reply} of allowed.toReversed()) reply.cancel('', {key: by, name});
		const isOver = ({reply}: AdmittedCall): boolean => reply.ended.aborted;
		const endings = allowed.filter(call => !isOver(call)).map(({reply}) => once(reply.ended, 'abort'));
		await Promise.race([Promise.all(endings), setTimeout(cancelWaitMs, undefined, {ref: false})]);
		return {ended: idsOf(allowed.filter(isOver)), stopping: idsOf(allowed.filter(call => !isOver(call))), refused};
	}

	#isOperator(key: string): boolean {
		const {nc, identity, signingKey, operators = []} = this.options;
		if (ownKeysOf(nc, identity?.signer?.user, signingKey?.user).includes(key)) return true;
		if (typeof operators !== 'function') return operators.includes(key);
		// Only `true` counts, or a function that returns a promise would let everyone in.
		return attempt(() => operators(key), this.onError) === true;
	}
}
