// A caller that shares no code with ours, written from the manual. It only borrows the signing of a header.
import {randomBytes} from 'node:crypto';
import {headers, type NatsConnection} from '@nats-io/transport-node';
import {signSender} from '../../source/library/index.js';
import {until} from './wait.js';

/** Without `signer`, nothing is signed. */
export function handCaller(nc: NatsConnection, subject: string, signer?) {
	function publish(to: string, payload: string, reply?: string) {
		const signed = signer && headers();
		signed?.set('Agent-Sender', signSender({signer, account: '$G'}, {sub: to, payload: Buffer.from(payload)}));
		nc.publish(to, payload, {reply, headers: signed});
	}

	function send(prompt: string, conversation?: string, controls = {}) {
		const inbox = `_INBOX.${randomBytes(8).toString('hex')}`;
		const chunks = [];
		let [error, isOver] = [undefined, false];
		nc.subscribe(inbox, {
			callback(_, message) {
				if (message.headers) error = `${message.headers.get('Nats-Service-Error-Code')} ${message.json().message}`;
				else if (message.data.length > 0) chunks.push(message.json());
				else isOver = true;
			},
		});
		const call_id = randomBytes(16).toString('hex');
		publish(subject, JSON.stringify({prompt, call_id, conversation, controls: {updates: true, ...controls}}), inbox);
		const of = (type: string) => chunks.filter(chunk => chunk.type === type).map(({data}) => data);
		const updates = (kind: string) => of('update').filter(update => update.kind === kind);
		const text = () => of('response').join('');
		async function done(timeout?: number) {
			await until(() => isOver, timeout);
			return {error, text: text(), state: Object.assign({}, ...updates('state')), updates, of};
		}

		return {of, updates, text, done, nth: (type: string, index = 0, timeout?) => until(() => of(type)[index], timeout)};
	}

	return {
		send,
		publish,
		ask: (...request: Parameters<typeof send>) => send(...request).done(),
		request: (request: string, conversation?: string, more = {}) => send('-', conversation, {request, ...more}).done(),
		steer: async (reply, text: string) =>
			publish((await reply.nth('control')).subject, JSON.stringify({type: 'steer', id: text, text})),
	};
}

/** Such as `{mode: 'default of default plan'}`. */
export const optionsIn = ({options}) =>
	Object.fromEntries(
		options.map(({id, current, values}) => [id, `${current} of ${values.map(({value}) => value).join(' ')}`]),
	);
