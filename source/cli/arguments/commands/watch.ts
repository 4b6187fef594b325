import {Failure} from '../../../library/protocol/failure.js';
import {define} from '../command.js';
import {scriptFlags, scriptOptions} from '../connection-flags.js';
import {aboutFilters, badUsage, unreachable} from '../help.js';

/** A bare port is on loopback. With `:9464` there is no host, which means every interface, as it does to Prometheus. */
export function listeningOf(value: string): {host?: string; port: number} {
	const [, bracketed, name, port] = /^(?:(?:\[([\da-f:.]+)\]|([\w.-]*)):)?(\d{1,5})$/i.exec(value) ?? [];
	const host = bracketed ?? name ?? '127.0.0.1';
	if (Number(port) <= 65_535) return {host: host || undefined, port: Number(port)};
	throw new Failure('invalid', '--metrics must be a port such as 9464, or a host and port such as 0.0.0.0:9464.');
}

export const watch = define({
	name: 'watch',
	usage: '[filter]',
	maxInput: 1,
	summary: 'follow agents as they come and go',
	about: `Print a line whenever an instance turns online, late, offline or unknown, and
when it gets stuck or unstuck. It runs until interrupted, and reconnects for as
long as it takes.`,
	notes: aboutFilters,
	flags: {
		metrics: {
			value: '<[host:]port>',
			help: 'serve Prometheus metrics on /metrics: 9464 on 127.0.0.1, or :9464 on every interface',
		},
		...scriptFlags('one object per line'),
	},
	examples: [
		'agent-console watch human/',
		'agent-console watch --metrics 9464',
		`agent-console watch --json | jq 'select(.event == "offline")'`,
	],
	exitCodes: {0: 'interrupted, or the reader closed the pipe', 2: badUsage, 3: unreachable},
	async run({input: [filter = ''], flags}) {
		const options = {...scriptOptions(flags), filter};
		const listening = flags.metrics === undefined ? undefined : listeningOf(flags.metrics);
		const onTracker = listening && (await (await import('../../commands/metrics.js')).serveMetrics(listening, filter));
		return (await import('../../commands/watch.js')).runWatch({...options, onTracker});
	},
});
