import {startPrivateBus} from '../../../demos/fleet/bus.js';
import {fleetLogins, startFleet} from '../../../demos/fleet/fleet.js';
import {findNatsServer} from '../nats-server/find.js';
import {runConsole} from './console.js';

/** The console on a private server with a scripted fleet. Nothing of it outlasts the console. */
export async function runDemo(): Promise<number> {
	const binary = await findNatsServer({minVersion: '2.9', say: console.error});
	const bus = await startPrivateBus(binary, ['person', ...fleetLogins]);
	try {
		const fleet = await startFleet({loginOf: bus.loginOf});
		return await runConsole({
			connect: bus.loginOf('person'),
			keepsHistory: false,
			host: {owner: 'you', name: 'demo', allow: []},
			isHosting: true,
			label: 'demo',
		}).finally(fleet.stop);
	} finally {
		await bus.stop();
	}
}
