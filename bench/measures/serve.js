import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {median, now} from '../harness/numbers.js';
import {atMost, megabytes, ms} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {rssMb} from '../harness/usage.js';

/** Serves a program on a private server. `ask` gives the length of the reply to a prompt. */
async function startServing(workspace, defer, command) {
	const {url, stop} = await workspace.startServer();
	defer(stop);
	const library = await import(workspace.libraryUrl);
	const env = workspace.freshEnv();
	const key = `${env.HOME}/key.nk`;
	await once(spawn(process.execPath, [...workspace.program('keygen'), 'keygen', key], {env, stdio: 'ignore'}), 'exit');
	const args = [...workspace.program('serve'), 'serve', '-s', url, '--allow-anyone', '--signing-key', key];
	const host = spawn(process.execPath, [...args, '--', ...command], {env, stdio: ['ignore', 'ignore', 'pipe']});
	const exited = once(host, 'exit');
	defer(() => host.kill() && exited);
	const [line] = await once(host.stderr, 'data');
	if (!String(line).includes('Serving')) throw new Error(String(line));
	host.stderr.resume();

	const nc = await library.connect({server: url, env});
	defer(() => nc.close());
	const [agent] = await library.discover(nc);
	async function ask(text) {
		let length = 0;
		for await (const event of await library.prompt(nc, agent, text)) length += event.text?.length ?? 0;
		return length;
	}

	return {pid: host.pid, ask};
}

async function runCat(env) {
	const cat = spawn('cat', {env});
	cat.stdin.end('hello');
	cat.stdout.resume();
	await once(cat, 'close');
}

async function time(work) {
	const startedAt = now();
	await work();
	return now() - startedAt;
}

const addedTime = workspace =>
	scoped(async defer => {
		const {ask} = await startServing(workspace, defer, ['cat']);
		const env = workspace.freshEnv();
		const [own, bare] = [[], []];
		for (let run = 0; run < 101; run++) {
			bare.push(await time(() => runCat(env)));
			own.push(
				await time(async () => {
					if ((await ask('hello')) !== 5) throw new Error('the reply was not the prompt');
				}),
			);
		}

		const added = median(own) - median(bare);
		return {
			measure: 'serve -- cat, prompt to signed reply',
			figure: `${ms(median(own))}, +${ms(added)}`,
			baseline: `starting cat: ${ms(median(bare))}`,
			...atMost(added, 10, ' ms'),
		};
	});

const memory = workspace =>
	scoped(async defer => {
		const {pid, ask} = await startServing(workspace, defer, [
			'sh',
			'-c',
			'read -r size; yes "a line of output" | head -c "$size"',
		]);
		async function peakOver(bytes) {
			let peak = 0;
			const timer = setInterval(() => (peak = Math.max(peak, rssMb(pid))), 10);
			const length = await ask(String(bytes)).finally(() => clearInterval(timer));
			if (length !== bytes) throw new Error(`${length} of ${bytes} bytes arrived`);
			return Math.max(peak, rssMb(pid));
		}

		const small = await peakOver(10e6);
		const rows = [];
		for (const size of [100, 1000]) {
			const peak = await peakOver(size * 1e6);
			rows.push({
				measure: `serve, peak memory over ${size} MB of output`,
				figure: `${megabytes(peak)}, ${peak < small ? '' : '+'}${megabytes(peak - small)}`,
				baseline: `over 10 MB: ${megabytes(small)}`,
				...atMost(peak - small, 50, ' MB'),
			});
		}

		return rows;
	});

/** The caller is a library connection that is already open, so the time is that of `serve` and the bus. */
export async function* serve(workspace) {
	yield await addedTime(workspace);
	yield* await memory(workspace);
}
