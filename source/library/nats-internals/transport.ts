import {once} from 'node:events';
import {createConnection, isIP, type Socket} from 'node:net';
import type {Duplex} from 'node:stream';
import type {TLSSocket} from 'node:tls';
import {
	type NatsConnection,
	NatsConnectionImpl,
	type NodeConnectionOptions,
	type ServerInfo,
	setTransportFactory,
} from '@nats-io/transport-node';
import {NodeTransport} from '@nats-io/transport-node/lib/node_transport.js';

type Address = {hostname: string; port: number};

/** `src` is the URL as given, or `host:port` for a server that the cluster told us of. */
type Target = Address & {tlsName: string; src?: string};

export type TransportOptions = NodeConnectionOptions & {
	/** Gives the TLS files' contents for each handshake. */
	readPems?: () => object;
	/** Starts a WebSocket on a socket that is connected, and that has finished with TLS. */
	upgrade?: (socket: Socket, url: string) => Promise<Duplex>;
	/** Hears why an attempt failed before the login, which nats.js tells only of the first. */
	onDialError?: (error: unknown) => void;
};

/**
 * Mends faults of the stock transport, for which it has no options. It checks the certificate of an IP address
 * against "localhost". It abandons the socket of an unfinished handshake, which keeps the process alive. It starts TLS
 * that nobody asked for. And when a server hangs up during the login, it waits out the timeout and loses the reason.
 *
 * It also carries WebSockets, for which the stock transport of nats.js takes no TLS options.
 */
class Transport extends NodeTransport {
	declare options: TransportOptions;
	#target!: Target;
	/** The TCP socket, under any TLS or WebSocket. */
	#wire?: Socket;
	#probe?: Transport;
	#isEncrypted = false;

	get bytesHeard(): number {
		return this.#wire?.bytesRead ?? 0;
	}

	/** Whether the same server greets a second socket in time. */
	async probe(timeoutMs: number): Promise<boolean> {
		const probe = new Transport();
		const timer = setTimeout(() => probe.close(), timeoutMs).unref();
		this.#probe = probe;
		try {
			await probe.connect(this.#target, {...this.options, onDialError: undefined});
			return true;
		} catch {
			return false;
		} finally {
			clearTimeout(timer);
			void probe.close();
		}
	}

	override async connect(target: Target, options: TransportOptions): Promise<void> {
		this.#target = target;
		// A server that the cluster told us of by its IP comes with the name that we first dialled.
		const tlsName = isIP(target.hostname) ? target.tlsName : target.hostname;
		try {
			await super.connect({...target, tlsName}, options);
		} catch (error) {
			options.onDialError?.(error);
			throw error;
		}
	}

	override async dial({hostname, port}: Address): Promise<Socket> {
		const socket = createConnection({host: hostname, port, noDelay: true});
		this.socket = socket;
		this.#wire = socket;
		await once(socket, 'connect');
		return socket;
	}

	override async tlsFirst(address: Address): Promise<TLSSocket> {
		await this.dial(address);
		return this.startTLS();
	}

	override async startTLS(): Promise<TLSSocket> {
		const {options} = this;
		this.options = {...options, tls: Object.assign({host: this.#target.hostname}, options.tls, options.readPems?.())};
		const socket = await super.startTLS();
		this.#isEncrypted = true;
		return socket;
	}

	override async peekInfo(): Promise<ServerInfo> {
		const {upgrade, tls} = this.options;
		if (!upgrade) {
			const info = await super.peekInfo();
			return {...info, tls_available: info.tls_available && Boolean(tls)};
		}

		const {src = ''} = this.#target;
		const url = `${tls ? 'wss' : 'ws'}://${src.replace(/^wss?:\/\//, '')}`;
		// The stock transport uses nothing of a socket that a stream lacks.
		const socket = (await upgrade(this.socket, url)) as Socket;
		this.socket = socket;
		const greeting = super.peekInfo();
		// It removes every listener once it has the greeting, and the next frame may say why the server hangs up.
		socket.on('data', () => socket.listenerCount('data') === 0 && socket.pause());
		// TLS is settled by now, and may end at a proxy that the server knows nothing of.
		return {...(await greeting), tls_required: false, tls_available: Boolean(tls)};
	}

	override isEncrypted(): boolean {
		return this.#isEncrypted;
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
		socket.resume();
	}

	override close(error?: Error): Promise<void> {
		void this.#probe?.close();
		if (!this.connected) this.socket?.destroy();
		return super.close(error);
	}

	/** The stock one first waits for pending writes, which a silent network never takes. */
	override disconnect(): void {
		void this.close();
	}
}

/** The socket in use by a connection that we opened. Each reconnect brings a new one. */
export const transportOf = (nc: NatsConnection): Pick<Transport, 'bytesHeard' | 'probe'> =>
	(nc as NatsConnectionImpl).protocol.transport as Transport;

// With no resolver given, Node looks the host up and tries each of its addresses.
const chooseTransport = (): void => setTransportFactory({factory: () => new Transport()});

export async function openConnection(options: TransportOptions): Promise<NatsConnection> {
	chooseTransport();
	const nc = await NatsConnectionImpl.connect(options);
	// The choice is global, and any other connect() of nats.js changes it, so each reconnect makes it again.
	const {protocol} = nc as unknown as {protocol: {prepare(): unknown}};
	const prepare = protocol.prepare.bind(protocol);
	protocol.prepare = () => {
		chooseTransport();
		return prepare();
	};

	return nc;
}
