import {cpSync, readdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, onTestFinished, test} from 'vitest';
import manifest from '../../../package.json' with {type: 'json'};
import {send} from '../../support/console.js';
import {isRunning} from '../../support/processes.js';
import {cliPath} from '../../support/pty.js';
import {until} from '../../support/wait.js';
import {answer, kill, pause, textOf, working} from './support.js';

/** It also starts a helper in a session of its own, as MCP servers do. */
const asking =
	`const {pid} = (await import("node:child_process")).spawn("sleep", ["600"], {detached: true, stdio: "ignore"});
fs.writeFileSync("../pids", JSON.stringify([process.pid, pid])); say("A1 "); await touch("made")`.replace('\n', ' ');

const pidsOf = user => JSON.parse(readFileSync(path.join(user.root, 'pids'), 'utf8'));
const serversOf = user => user.processes().filter(({name}) => name === 'nats-server');

const victims = {
	process: async user => (await user.status()).pid,
	server: user => serversOf(user)[0].pid,
	agent: user => pidsOf(user)[0],
};

const cases = Object.keys(victims).flatMap(victim => ['attached', 'away'].map(person => [victim, person]));

test.each(cases)('kill -9 of the %s under a question, with the person %s, allows nothing', async (victim, person) => {
	const user = working('claude');
	let ui = await user.start('session.memory.word = "kept"; say(6 * 7)');
	await ui.waitFor(/│ 42 .*took/s);
	send(ui, asking);
	await ui.waitFor('1 waiting');
	if (person === 'away') await kill(ui, 'SIGHUP');
	process.kill(await victims[victim](user), 'SIGKILL');
	if (person === 'away') {
		await user.untilNothingRuns();
		ui = user.run();
	} else if (victim !== 'agent') await ui.waitFor('has been started again');

	await ui.waitFor(victim === 'agent' ? /A1.*expired.*error 500/s : /A1.*expired.*incomplete/s);
	await until(() => !pidsOf(user).some(isRunning));
	send(ui, 'say(session.memory.word.toUpperCase())');
	await ui.waitFor(/KEPT.*took/s);
	ui.press('ctrl+c');
	await ui.exited;
	await user.untilNothingRuns();
	const outcomes = user.history().flatMap(({type, outcome}) => (type === 'end' ? outcome : []));
	expect(outcomes).toEqual(['complete', victim === 'agent' ? 'error' : 'incomplete', 'complete']);
	expect([textOf(user.history()), user.has('made'), readdirSync(user.temporary)]).toEqual(['42A1 KEPT', false, []]);
});

test.each(['process', 'server'])('--stop ends all, though the %s is frozen', {timeout: 90_000}, async victim => {
	const user = working('claude');
	const ui = await user.start(asking);
	await ui.waitFor('1 waiting');
	await kill(ui, 'SIGHUP');
	const pid = await victims[victim](user);
	process.kill(pid, 'SIGSTOP');
	onTestFinished(() => void (isRunning(pid) && process.kill(pid, 'SIGCONT')));
	expect(await user.runPiped(['--stop'])).toMatchObject({code: 0});
	expect([pid, ...pidsOf(user)].filter(isRunning)).toEqual([]);
	await user.untilNothingRuns();
	await user.run().waitFor(/A1.*expired.*incomplete/s);
	expect(user.has('made')).toBe(false);
});

test('of two that start at the same moment, one stays, on the only server', async () => {
	const user = working('claude');
	const both = [user.run(), user.run()];
	const left = await Promise.race(both.map(ui => ui.exited.then(() => ui)));
	expect([(await left.exited).exitCode, left.screen()]).toEqual([0, expect.stringContaining('taken over')]);
	const stayed = both.find(ui => ui !== left);
	await stayed.waitFor('works in');
	send(stayed, 'say(6 * 7)');
	await stayed.waitFor(/│ 42 /);
	expect(serversOf(user)).toHaveLength(1);
});

test('a run that arrives while the process is ending waits for it, and starts another', async () => {
	const user = working('claude');
	const first = await user.start(
		`process.on("SIGTERM", async () => {fs.writeFileSync("ending", ""); ${pause} process.exit()}); setInterval(() => {}, 1000); say(6 * 7)`,
	);
	await first.waitFor(/│ 42 .*took/s);
	const {pid} = await user.status();
	await kill(first, 'SIGHUP');
	await until(() => user.has('ending'));
	const second = user.run();
	await second.waitFor(/● claude-code.*│ 42 /s);
	expect((await user.status()).pid).not.toBe(pid);
});

test('a process whose socket was deleted can still be reached, and one whose folder was deleted ends', async () => {
	const user = working('claude');
	await kill(await user.start('await hang()').then(async ui => (await user.untilState('working')) && ui));
	const {pid} = await user.status();
	rmSync(path.join(user.stateFolder(), 'run.sock'));
	await until(async () => (await user.status())?.pid === pid);
	rmSync(user.stateFolder(), {recursive: true});
	await user.untilNothingRuns();
});

test('50 MB and 50 questions that came with nobody attached are all there', {timeout: 240_000}, async () => {
	const user = working('claude');
	const flood = 'for (let n = 0; n < 5000; n++) say((n + " ").padEnd(9999, "x") + "\\n");';
	const questions = 'const all = await Promise.all(Array.from({length: 50}, (_, n) => touch("file" + n)));';
	const first = await user.start(`${pause} ${flood} ${questions} say("chose " + [...new Set(all)])`);
	await user.untilState('working');
	await kill(first, 'SIGHUP');
	user.go();
	await until(async () => (await user.status()).sessions[0].state === 'waiting', 100_000);

	const second = user.run();
	for (let left = 50; left > 0; left--) {
		await second.waitFor(/\d+ waiting/, 100_000);
		second.press('escape');
		answer(second, 'yes');
		await until(() => readdirSync(user.folder).length > 50 - left);
	}

	await second.waitFor(/chose allow_once\b[^,].*took/s);
	await kill(second, 'SIGTERM');
	const numbers = textOf(user.history()).match(/^\d+(?= x{9990,}$)/gm);
	expect(numbers.map(Number)).toEqual(Array.from({length: 5000}, (_, n) => n));
	expect(user.history().at(-1)).toMatchObject({type: 'end', outcome: 'complete'});
});

/** The built program, as another release would be. */
function releaseWith(user, change) {
	const folder = path.join(user.root, 'other-release');
	cpSync(path.dirname(cliPath), folder, {recursive: true});
	for (const name of readdirSync(path.join(folder, 'chunks'))) {
		const file = path.join(folder, 'chunks', name);
		writeFileSync(file, change(readFileSync(file, 'utf8')));
	}

	return [process.execPath, path.join(folder, 'cli.cjs')];
}

test('another release attaches to work that is open, and takes the place of the process only once that is idle', async () => {
	const user = working('claude');
	const command = releaseWith(user, code => code.replaceAll(`version: "${manifest.version}"`, 'version: "99.0.0"'));
	const first = await user.start('say("chose " + await touch("made"))');
	await first.waitFor('1 waiting');
	const {pid} = await user.status();
	const second = user.run([], {command});
	await second.waitFor('1 waiting');
	answer(second, 'yes');
	await second.waitFor(/chose allow_once.*took/s);
	expect((await user.status()).pid).toBe(pid);

	await user.run([], {command}).waitFor(/● claude-code.*chose allow_once/s);
	expect([isRunning(pid), (await second.exited).exitCode]).toEqual([false, 0]);
});

test('a release that cannot speak to the process says so, and leaves its work alone', async () => {
	const user = working('claude');
	const command = releaseWith(user, code => code.replace(/\b(protocol\d* = )1\b/, '$199'));
	const first = await user.start('await touch("made")');
	await first.waitFor('1 waiting');
	const other = user.run([], {command, cols: 200});
	expect((await other.exited).exitCode).toBe(2);
	expect(other.screen()).toMatch(/cannot speak to them.*run --stop/s);
	answer(first, 'yes');
	await until(() => user.has('made'));
});
