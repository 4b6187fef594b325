import {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {fleetLogins, startFleet} from '../demo/fleet.js';
import {findNatsServer} from '../nats-server/find.js';
import {startPrivateBus} from '../nats-server/private-bus.js';
import {runConsole} from './console.js';

/** By login. The other agents stay untrusted, to show the difference and to try /trust on. */
const trustedInDemo = {deployer: 'deployer/scripted/release', cleaner: 'cleaner/scripted/build'};

/** The console on a private server with a scripted fleet. Nothing of it outlasts the console. */
export async function runDemo(): Promise<number> {
	const binary = await findNatsServer({minVersion: '2.9', say: console.error});
	const bus = await startPrivateBus(binary, ['person', ...fleetLogins]);
	try {
		const fleet = await startFleet({loginOf: bus.loginOf, approver: bus.keyOf('person')});
		return await runConsole({
			connect: bus.loginOf('person'),
			trusted: new TrustedKeys(
				undefined,
				Object.entries(trustedInDemo).map(([login, name]) => ({name, key: bus.keyOf(login), comment: ''})),
			),
			keepsHistory: false,
			host: {owner: 'you', name: 'demo', allow: []},
			isHosting: true,
			label: 'demo',
		}).finally(fleet.stop);
	} finally {
		await bus.stop();
	}
}
