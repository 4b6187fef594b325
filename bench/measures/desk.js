import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {writeFileSync} from 'node:fs';
import {setTimeout as sleep} from 'node:timers/promises';
import {createUser} from '@nats-io/nkeys';
import {openConsole} from '../harness/console.js';
import {now, percentile} from '../harness/numbers.js';
import {startBus} from '../harness/processes.js';
import {atMost, megabytes, ms, percent} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {meter, rssMb} from '../harness/usage.js';
import {typeKeys} from './stream.js';

const requests = 1000;
const restMs = 20_000;

async function startDesk(workspace, defer, flags) {
	const address = ['--people', '@oncall', '--owner', 'ops', '--name', 'oncall', '--allow-anyone'];
	const options = {env: workspace.freshEnv(), stdio: ['ignore', 'ignore', 'pipe']};
	const child = spawn(process.execPath, [...workspace.program('desk'), 'serve', ...address, ...flags], options);
	const exited = once(child, 'exit');
	defer(() => child.kill() && exited);
	await once(child.stderr.resume(), 'data');
	return child;
}

/** A desk that is kept full while nine members answer. The tenth types in a console that gets every request. */
export async function* desk(workspace) {
	yield* await scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 100});
		const lines = [...(await bus.call('deskMembers', {url: bus.url, members: 9})), `me ${createUser().getPublicKey()}`];
		const keys = `${workspace.freshEnv().HOME}/trusted-keys`;
		writeFileSync(keys, `${lines.join('\n')}\n@oncall 1 of ${lines.map(line => line.split(' ')[0]).join(' ')}\n`);
		const host = await startDesk(workspace, defer, ['-s', bus.url, '--trusted-keys', keys]);
		const args = ['host', bus.target, '--owner', 'me', '--trusted-keys', keys];
		const terminal = openConsole(workspace, defer, bus, {label: 'desk-member', args});
		await terminal.shows(/hosting human\/me/);

		let endedAt;
		const sent = bus.call('deskRequests', requests).finally(() => {
			endedAt = now();
		});
		await Promise.race([terminal.shows(/100 waiting/), sent]);
		await sleep(3000);
		const resting = [meter(host.pid), meter(terminal.pid)];
		await sleep(restMs);
		const [deskAtRest, consoleAtRest] = resting.map(used => percent(used().percent));

		const [startedAt, working] = [now(), meter(host.pid)];
		await bus.call('deskAnswers');
		const delays = [];
		while (endedAt === undefined) delays.push(...(await typeKeys(terminal, 10)).delays);
		await sent;
		return [
			{
				measure: 'key to paint at 20 desk requests/s, p95',
				figure: `${ms(percentile(delays, 95))}, ${delays.length} keys`,
				baseline: `worst ${ms(Math.max(...delays))}`,
				...atMost(percentile(delays, 95), 16, ' ms'),
			},
			{
				measure: '  1,000 requests, 100 at once, 10 members',
				figure: ms(endedAt - startedAt),
				baseline: `desk: ${ms(working().cpuMs)} CPU, ${megabytes(rssMb(host.pid))}`,
			},
			{measure: '  CPU of a desk that holds 100', figure: deskAtRest, baseline: `a member's console: ${consoleAtRest}`},
		];
	});
}
