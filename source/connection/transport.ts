import {once} from 'node:events';
import {createConnection, isIP, type Socket} from 'node:net';
import type {TLSSocket} from 'node:tls';
import {
	type NatsConnection,
	NatsConnectionImpl,
	type NodeConnectionOptions,
	setTransportFactory,
} from '@nats-io/transport-node';
import {NodeTransport} from '@nats-io/transport-node/lib/node_transport.js';

type Address = {hostname: string; port: number};

/**
 * Mends two faults of the stock transport, for which it has no options. It checks the certificate of an IP
 * address against "localhost". And it abandons the socket of an unfinished handshake, which keeps the process alive.
 */
class Transport extends NodeTransport {
	#host = '';

	override connect(address: Address & {tlsName: string}, options: NodeConnectionOptions): Promise<void> {
		this.#host = address.hostname;
		// A server that the cluster told us of by its IP comes with the name that we first dialled.
		const tlsName = isIP(address.hostname) ? address.tlsName : address.hostname;
		return super.connect({...address, tlsName}, options);
	}

	override async dial({hostname, port}: Address): Promise<Socket> {
		const socket = createConnection({host: hostname, port, noDelay: true});
		this.socket = socket;
		await once(socket, 'connect');
		return socket;
	}

	override async tlsFirst(address: Address): Promise<TLSSocket> {
		await this.dial(address);
		return this.startTLS();
	}

	override startTLS(): Promise<TLSSocket> {
		const tls = {...this.options.tls, host: this.#host};
		this.options = {...this.options, tls};
		return super.startTLS();
	}

	override close(error?: Error): Promise<void> {
		if (!this.connected) this.socket?.destroy();
		return super.close(error);
	}

	/** The stock one first waits for pending writes, which a silent network never takes. */
	override disconnect(): void {
		void this.close();
	}
}

export function openConnection(options: NodeConnectionOptions): Promise<NatsConnection> {
	// With no resolver given, Node looks the host up and tries each of its addresses.
	setTransportFactory({factory: () => new Transport()});
	return NatsConnectionImpl.connect(options);
}
