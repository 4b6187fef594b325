import {Svcm} from '@nats-io/services';
import type {Connection} from 'agent-console';

/** An ordinary NATS micro service, which knows nothing of agents and could run anywhere on the bus. */
export async function startClock(nc: Connection, subject: string): Promise<void> {
	const service = await new Svcm(nc).add({name: 'clock', version: '1.0.0', description: 'Tells the time in a zone.'});
	service.addEndpoint('now', {
		subject,
		handler(error, request) {
			if (error) return;
			try {
				const {timeZone = ''} = request.json<{timeZone?: string}>();
				request.respond(new Date().toLocaleString('en-GB', {timeZone, dateStyle: 'full', timeStyle: 'long'}));
			} catch {
				request.respondError(400, 'timeZone must be an IANA name, such as Asia/Tokyo');
			}
		},
	});
}
