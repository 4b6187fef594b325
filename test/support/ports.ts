import {randomInt} from 'node:crypto';
import {createSocket} from 'node:dgram';
import {once} from 'node:events';
import {createServer} from 'node:net';
import {afterTest} from './cleanup.js';

/**
 * A loopback port on which nothing listens, and which stays this test's. It lies below those that the kernel hands out,
 * and the UDP port of the same number is held as a lock against other tests.
 */
export async function reservePort(): Promise<number> {
	const port = randomInt(20_000, 32_768);
	const lock = createSocket('udp4').unref();
	try {
		await once(lock.bind(port, '127.0.0.1'), 'listening');
		const trial = createServer();
		await once(trial.listen(port, '127.0.0.1'), 'listening');
		await once(trial.close(), 'close');
	} catch (error) {
		lock.close();
		if (error.code === 'EADDRINUSE') return reservePort();
		throw error;
	}

	afterTest(() => lock.close());
	return port;
}
