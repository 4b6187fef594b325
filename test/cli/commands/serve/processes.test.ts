import {existsSync, readdirSync} from 'node:fs';
import {expect, test} from 'vitest';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {isRunning, killIfRunning} from '../../../support/processes.js';
import {until} from '../../../support/wait.js';
import {firstWords, serving, sh} from './support.js';

/** Prints the ID of a child that ignores SIGTERM, and the folder of the request. */
const stubborn = sh(`sh -c 'trap "" TERM; echo $$ "$AGENT_ATTACHMENTS"; exec sleep 60' & wait`);

async function startRun(command: string[], flags: string[] = []) {
	const served = await serving(command, {flags: ['--allow-anyone', ...flags]});
	const reply = await served.send();
	const [pid, folder] = await firstWords(reply);
	return {...served, reply, pid: Number(pid), folder};
}

test.concurrent('a cancel is confirmed only once a child that ignores SIGTERM is dead', async () => {
	const {reply, pid, host} = await startRun(stubborn);
	expect(isRunning(pid)).toBe(true);
	await reply.stream.cancel('my own words');
	expect(await reply.ended).toMatchObject({reason: 'cancelled'});
	expect(isRunning(pid)).toBe(false);
	await until(() => host.stderr().includes('cancelled'));
	expect(host.stderr()).not.toContain('my own words');
});

test.concurrent('SIGTERM comes first, so a program can tidy up', async () => {
	const mark = `${temporaryFolder()}/tidied`;
	const {reply} = await startRun(sh(`trap 'touch ${mark}; exit' TERM; echo $$; while :; do sleep 0.05; done`));
	await reply.stream.cancel();
	expect([(await reply.ended)?.reason, existsSync(mark)]).toEqual(['cancelled', true]);
});

test.concurrent('an endless flood can be cancelled', async () => {
	const {reply, pid} = await startRun(sh('echo $$; exec yes'));
	await reply.stream.cancel();
	expect([(await reply.ended)?.reason, isRunning(pid)]).toEqual(['cancelled', false]);
});

test.concurrent('the time limit ends the group before the next prompt starts', async () => {
	const {reply, pid, send} = await startRun(stubborn, ['--time-limit', '1s']);
	const next = await send();
	await firstWords(next);
	expect(isRunning(pid)).toBe(false);
	for (const each of [reply, next]) {
		expect(await each.ended).toMatchObject({code: 500, description: expect.stringContaining('time limit')});
	}
});

test.concurrent('--concurrency runs that many at once, and the rest wait', async () => {
	const {reply, send} = await startRun(sh('echo $$; exec sleep 60'), ['--concurrency', '2']);
	await firstWords(await send());
	const third = await send();
	await until(() => third.of('status').length > 0);
	expect(third.text()).toBe('');
	await reply.stream.cancel();
	await firstWords(third);
});

test.concurrent('a prompt is dropped from the queue if its caller has gone', async () => {
	const folder = temporaryFolder();
	const {reply, send, host} = await startRun(sh(`read name; touch ${folder}/$name; echo $$; exec sleep 60`));
	const [gone, waiting] = [await send('gone'), await send('waiting')];
	await until(() => waiting.of('status').length > 0);
	gone.stream.stop();
	await reply.stream.cancel();
	await firstWords(waiting);
	expect(readdirSync(folder)).toEqual(['go', 'waiting']);
	await until(() => host.stderr().includes('its caller had left'));
});

test.concurrent('a child that is left behind ends with the request', async () => {
	const {reply, pid, host} = await startRun(sh('sleep 60 >/dev/null & echo $!'));
	expect([await reply.ended, isRunning(pid)]).toEqual([undefined, false]);
	await until(() => host.stderr().includes('left processes behind'));
});

test.concurrent('a slow filter on stdout is waited for', async () => {
	const {ask} = await serving(['bash', '-c', 'echo start; exec > >(sleep 2; cat); echo end']);
	expect(await ask()).toMatchObject({text: 'start\nend\n', error: undefined});
});

const heldBy = (name: string) => ({
	code: 500,
	description: expect.stringMatching(process.platform === 'linux' ? `still held by ${name}` : 'still held'),
});

test.concurrent('a child that goes on holding stdout is ended, and named in an error', async () => {
	const {reply, pid} = await startRun(sh('sleep 60 & echo $!'));
	expect([await reply.ended, isRunning(pid)]).toMatchObject([heldBy('sleep'), false]);
});

test.concurrent('a filter may finish after the program, and a program after its stdout', async () => {
	expect((await (await serving(sh('(sleep 0.1; echo late) &'))).ask()).text).toBe('late\n');
	const {error} = await (await serving(sh('exec >&-; sleep 1.2; exit 7'))).ask();
	expect(error).toMatchObject({details: {exit_status: 7}});
});

test.concurrent('a child that is left behind cannot hold up the reply by printing for ever', async () => {
	const {reply, pid} = await startRun(sh(`sh -c 'while echo $$; do sleep 0.1; done' &`));
	expect([await reply.ended, isRunning(pid)]).toMatchObject([heldBy('sh'), false]);
});

test.concurrent('a daemon that has left the group and holds stdout cannot hold up the reply', async () => {
	const script = `const child = child_process.spawn('sleep', ['60'], {detached: true, stdio: ['ignore', 1, 'ignore']});
		child.unref(); console.log(String(child.pid));`;
	const {reply, pid} = await startRun([process.execPath, '-e', script]);
	afterTest(() => killIfRunning(pid));
	expect(await reply.ended).toMatchObject(heldBy('sleep'));
});

test.concurrent.each(['SIGINT', 'SIGTERM', 'SIGHUP'])(
	'on %s it tells the caller, and outlives its programs',
	async signal => {
		const {reply, pid, folder, host} = await startRun(stubborn);
		host.child.kill(signal);
		expect(await reply.ended).toMatchObject({code: 500});
		await until(() => host.child.signalCode === signal);
		expect([isRunning(pid), existsSync(folder)]).toEqual([false, false]);
	},
);

test.concurrent.each(['SIGKILL', 'SIGALRM'])('after %s, its programs and folders still go', async signal => {
	const {pid, folder, host} = await startRun(stubborn);
	expect(existsSync(folder)).toBe(true);
	host.child.kill(signal);
	await until(() => !isRunning(pid) && !existsSync(folder));
});

test.concurrent('after SIGKILL, a program that is tidying up can still write to the log', async () => {
	const {host} = await startRun(sh(`trap 'echo tidying >&2; echo tidied >&2; exit' TERM; echo $$; sleep 60 & wait`));
	host.child.kill('SIGKILL');
	expect((await host.exited).stderr).toContain('tidying\ntidied\n');
});

test.concurrent.runIf(process.platform === 'linux')(
	"a run that makes its stderr non-blocking does not fail another's writes",
	async () => {
		const mark = `${temporaryFolder()}/non-blocking`;
		const scripts = {
			writer: `echo $$; until [ -e ${mark} ]; do sleep 0.05; done; dd if=/dev/zero bs=1000000 count=1 >&2`,
			node: `exec '${process.execPath}' -e 'process.stderr; fs.writeFileSync("${mark}", ""); setInterval(Date, 1000)'`,
		};
		const {send} = await serving(['sh'], {flags: ['--allow-anyone', '--concurrency', '2']});
		const writer = await send(scripts.writer);
		await firstWords(writer);
		await send(scripts.node);
		expect(await writer.ended).toBeUndefined();
	},
);
