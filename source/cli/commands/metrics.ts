import {once} from 'node:events';
import {createServer} from 'node:http';
import type {AddressInfo} from 'node:net';
import {codeOf} from '../../core/files/problem.js';
import type {Tracker} from '../../library/caller/tracker.js';
import type {Connection} from '../../library/connection/connect.js';
import {ConnectionState} from '../../library/connection/state.js';
import {Failure} from '../../library/protocol/failure.js';
import {note} from '../script/output.js';
import {registryOf} from './metrics/registry.js';
import {SeriesTable} from './metrics/series.js';

/** Where to serve the metrics. With no host, that is every interface, by IPv4 and IPv6. */
export type Listening = {readonly host?: string; readonly port: number};

const causes: Readonly<Record<string, string>> = {
	EADDRINUSE: 'the port is in use. Choose another.',
	EACCES: 'permission denied. Choose a port above 1023.',
};

/** Serves `/metrics` until the process ends. Gives the function that feeds it, to be called before the tracker starts. */
export async function serveMetrics({host, port}: Listening, filter: string) {
	const table = new SeriesTable();
	let state: ConnectionState | undefined;
	const registry = registryOf({series: () => table.byLabels.values(), isConnected: () => state?.isUp ?? false});
	const server = createServer(async ({url = '', method}, response) => {
		if (url.split('?')[0] !== '/metrics') response.writeHead(404).end('The metrics are at /metrics.\n');
		else if (method !== 'GET' && method !== 'HEAD') response.writeHead(405, {allow: 'GET, HEAD'}).end();
		else response.writeHead(200, {'content-type': registry.contentType}).end(await registry.metrics());
	});
	const place = (number: number, name = host ?? ''): string => `${name.includes(':') ? `[${name}]` : name}:${number}`;
	await once(server.listen({port, host}), 'listening').catch((error: unknown) => {
		const code = codeOf(error) ?? '';
		const cause = causes[code] ?? `${code}. The host must be an address of this machine.`;
		throw new Failure('invalid', `Cannot serve metrics on ${place(port)}: ${cause}`);
	});
	const url = `http://${place((server.address() as AddressInfo).port, host ?? 'localhost')}/metrics`;
	note(`Serving metrics on ${url}${host === undefined ? ' and on every other interface' : ''}`);
	return (nc: Connection, tracker: Tracker): SeriesTable => {
		state = ConnectionState.of(nc);
		table.follow(tracker, filter);
		return table;
	};
}
