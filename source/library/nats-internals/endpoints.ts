import type {Service} from '@nats-io/services';
import type {NatsConnection, NatsConnectionImpl} from '@nats-io/transport-node';

type Protocol = NatsConnectionImpl['protocol'];
type Handler = {name: string; sub: Parameters<Protocol['_sub']>[0]};
type Handlers = {handlers: Handler[]; internal: Handler[]};

/**
 * Takes an endpoint out of its queue group, or puts it back. Closing its subscription would stop the whole service, so
 * only the server is told. A reconnect puts it back.
 */
export function setListening(nc: NatsConnection, service: Service, endpoint: string, isListening: boolean): void {
	const {protocol} = nc as NatsConnectionImpl;
	const sub = (service as Service & Handlers).handlers.find(({name}) => name === endpoint)?.sub;
	if (sub && isListening) protocol._sub(sub);
	else if (sub) protocol.unsub(sub);
}

/** Tells of the reply subject of each request, including those that the service answers by itself, such as discovery. */
export function observeRequests(service: Service, onReplySubject: (subject: string) => void): void {
	const {handlers, internal} = service as Service & Handlers;
	for (const {sub} of [...handlers, ...internal]) {
		const {callback} = sub;
		sub.callback = (error, message) => {
			if (message.reply) onReplySubject(message.reply);
			callback(error, message);
		};
	}
}
