import {setTimeout} from 'node:timers/promises';
import type {App} from '../../console/state/app.js';
import {findProgram} from '../../core/programs/find.js';
import {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {KeyList} from '../../library/approvals/key-list.js';
import {fleetLogins, startFleet} from '../demo/fleet.js';
import {findNatsServer} from '../nats-server/find.js';
import {startPrivateBus} from '../nats-server/private-bus.js';
import {runConsole} from './console.js';

const deployer = 'deployer/scripted/release';

/** By login. The other agents stay untrusted, to show the difference and to try /trust on. */
const trustedNames = {person: 'you', deployer, cleaner: 'cleaner/scripted/build'};

const deployerIn = ({fleet}: App) => fleet.conversationOf(fleet.row(deployer));

/** Sends the first prompt as soon as the console has found the deployer, unless the person is busy with something else. */
async function beginStory(app: App): Promise<void> {
	while (app.opening.pending) await setTimeout(20, undefined, {ref: false});
	const conversation = deployerIn(app);
	if (app.focus.thread !== conversation || conversation.draft.text !== '') return;
	conversation.draft.set('Ship the next release.');
	conversation.send();
}

/** The console on a private server with a scripted fleet. Gives its exit code, unless the person goes on to tasks. */
async function showFleet(binary: string): Promise<number | undefined> {
	const hasGit = process.platform !== 'win32' && findProgram('git', process.env) !== undefined;
	const bus = await startPrivateBus(binary, ['person', ...fleetLogins]);
	const keys = Object.entries(trustedNames)
		.map(([login, name]) => `${name} ${bus.keyOf(login)}\n`)
		.join('');
	let app: App | undefined;
	let [quit, wantsTasks] = [(): void => {}, false];
	const onTasksWanted = (): void => {
		wantsTasks = true;
		quit();
	};

	try {
		const fleet = await startFleet({
			loginOf: bus.loginOf,
			keys,
			command: process.argv.slice(0, 2),
			// Once the person has decided, show the deployer's reply, where the demo continues.
			onDecided: () => app?.focus.requestThread && app.focus.open(deployerIn(app)),
			onTasksWanted: hasGit ? onTasksWanted : undefined,
		});
		const code = await runConsole({
			connect: bus.loginOf('person'),
			trusted: new TrustedKeys(undefined, KeyList.parse(keys).entries),
			keepsHistory: false,
			host: {owner: 'you', name: 'demo', allow: []},
			isHosting: true,
			label: 'demo',
			target: deployer,
			onOpen(opened, end) {
				[app, quit] = [opened, end];
				void beginStory(opened);
			},
		}).finally(fleet.stop);
		return wantsTasks ? undefined : code;
	} finally {
		await bus.stop();
	}
}

/** Nothing of the demo outlasts it. */
export async function runDemo(): Promise<number> {
	const binary = await findNatsServer({minVersion: '2.9', say: console.error});
	return (await showFleet(binary)) ?? (await import('../demo/tasks.js')).showTasks(binary);
}
