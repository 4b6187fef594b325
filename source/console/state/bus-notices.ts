import type {Bus, BusEvent} from '../../core/bus/bus.js';
import type {Notices} from './notices.js';

/** A clock or a limit is reported again while it is a problem, and is then forgotten. */
const passingMs = 100_000;

const advice = {
	dial: ' Retrying. To look around, run: agent-console demo',
	error: '',
	closed: ' Quit, and start again.',
};

/** Tells the person what has become of the connection. */
export function reportBusEvent(notices: Notices, bus: Bus, event: BusEvent): void {
	if (event.type === 'problem') {
		notices.raise(event.kind, event.message, event.kind === 'denied' ? undefined : passingMs);
	} else if (event.type === 'failure') {
		const {failure, stage} = event;
		notices.raise('connection', failure.message + advice[stage], stage === 'error' ? passingMs : undefined);
	} else if (event.type === 'status') {
		notices.record(`console ${bus.status}`);
		if (!bus.isUp) return;
		notices.resolve('connection');
		if (notices.current?.reason === 'disconnected') notices.say('Connected again. It is still unsent.');
	}
}
