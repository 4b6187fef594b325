import type {NatsConnection} from '@nats-io/transport-node';
import {transportOf} from '../nats-internals/transport.js';
import {ConnectionState} from './state.js';

/** Time is counted in ticks, so that a pause of this process is not taken for silence. */
const tickMs = 2000;
const pingTicks = 2;
const probeTicks = 3;
const deadTicks = 6;
/** An upload that is slower than this, 4 kB a second, counts as stuck. */
const leastBytesPerTick = 8000;

/**
 * Reconnects when the server has been silent for 12 s. nats.js would go by its pings alone, but on a slow link those
 * wait behind a large message, so here any byte from the server counts as life.
 *
 * A server says nothing while it reads our own large message, and the kernel hides how much of it has left. So for as
 * long as that message could need, the server's greeting to a second socket counts too.
 */
export function watchForSilence(nc: NatsConnection): void {
	const state = ConnectionState.of(nc);
	let ticks = 0;
	let heard = {bytes: 0, tick: 0};
	let aliveTick = 0;
	let confirmedBytes = 0;

	async function ping(): Promise<void> {
		const {outBytes} = nc.stats();
		if (await state.confirm()) confirmedBytes = outBytes;
	}

	function tick(): void {
		if (!state.isUp) return;
		const transport = transportOf(nc);
		if (++ticks % pingTicks === 0) void ping();
		if (transport.bytesHeard !== heard.bytes) {
			heard = {bytes: transport.bytesHeard, tick: ticks};
			aliveTick = ticks;
		}

		const mayBeUploading = nc.stats().outBytes - confirmedBytes > (ticks - heard.tick) * leastBytesPerTick;
		const quietTicks = ticks - aliveTick;
		if (quietTicks >= deadTicks) void nc.reconnect().catch(() => {});
		else if (quietTicks === probeTicks && mayBeUploading) {
			void transport.probe((deadTicks - probeTicks) * tickMs).then(isGreeted => {
				if (isGreeted) aliveTick = ticks;
			});
		}
	}

	const timer = setInterval(tick, tickMs).unref();
	state.on(({type}) => {
		if (type === 'closed') clearInterval(timer);
		if (type !== 'up') return;
		heard = {bytes: 0, tick: ticks};
		aliveTick = ticks;
		confirmedBytes = nc.stats().outBytes;
	});
}
