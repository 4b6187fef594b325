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
 * Mends faults of the stock transport, for which it has no options. It checks the certificate of an IP address
 * against "localhost". It abandons the socket of an unfinished handshake, which keeps the process alive. And when
 * a server hangs up during the login, it waits out the timeout and loses the reason.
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

	override setupHandlers(): void {
		const {socket} = this;
		let heard = Buffer.concat(this.yields).toString();
		let code: string | undefined;
		const onClose = (): void => {
			// A login error is the one thing that makes nats.js end an attempt early.
			const reason = /-ERR '([ -&(-~]*)'/.exec(heard)?.[1] ?? code ?? 'closed';
			this.yields.push(Buffer.from(`-ERR 'Authentication Timeout: ${reason}'\r\n`));
			this.signal.resolve();
		};

		const onData = (data: Buffer): void => {
			heard = heard.slice(-200) + data.toString();
			if (heard.includes('PONG\r\n')) socket.off('data', onData).off('close', onClose);
		};

		socket.on('data', onData).on('close', onClose);
		socket.on('error', (error: NodeJS.ErrnoException) => {
			code = error.code;
		});
		super.setupHandlers();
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
