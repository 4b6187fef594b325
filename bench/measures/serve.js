import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {fileURLToPath} from 'node:url';
import {median, now, percentile} from '../harness/numbers.js';
import {atMost, megabytes, ms} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {rssMb} from '../harness/usage.js';

const scriptedAgent = fileURLToPath(new URL('../../test/support/scripted-acp-agent.js', import.meta.url));

/** Serves a program on a private server. `send` gives the reply to a prompt as a stream, and `ask` gives its length. */
async function startServing(workspace, defer, command, {flags = [], nodeFlags = []} = {}) {
	const {url, stop} = await workspace.startServer();
	defer(stop);
	const library = await import(workspace.libraryUrl);
	const env = workspace.freshEnv();
	const key = `${env.HOME}/key.nk`;
	await once(spawn(process.execPath, [...workspace.program('keygen'), 'keygen', key], {env, stdio: 'ignore'}), 'exit');
	const args = [
		...nodeFlags,
		...workspace.program('serve'),
		'serve',
		'-s',
		url,
		'--allow-anyone',
		'--signing-key',
		key,
	];
	const options = {env, cwd: workspace.freshEnv().HOME, stdio: ['ignore', 'pipe', 'pipe']};
	const host = spawn(process.execPath, [...args, ...flags, '--', ...command], options);
	const exited = once(host, 'exit');
	defer(() => host.kill() && exited);
	await new Promise((resolve, reject) => {
		let log = '';
		function read(data) {
			log += data;
			if (log.includes('Serving')) resolve(host.stderr.off('data', read));
		}

		host.stderr.on('data', read).on('end', () => reject(new Error(log)));
	});

	const nc = await library.connect({server: url, env});
	defer(() => nc.close());
	const [agent] = await library.discover(nc);
	const send = (text, extras) => library.prompt(nc, agent, text, {extras});
	async function ask(text) {
		let length = 0;
		for await (const event of await send(text)) length += event.text?.length ?? 0;
		return length;
	}

	return {host, pid: host.pid, send, ask};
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
					if ((await ask('hello')) !== 'hello\n'.length) throw new Error('the reply was not the prompt');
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

/** A turn with a tool call, a question and a cost. Its first chunk holds the agent's process ID and clock. */
const turnScript = index => `say(process.pid + ' ' + process.hrtime.bigint());
	await touch('file'); say('A line of the reply.\\n'.repeat(100)); cost(${index + 1})`;

/** Makes a process print the size of its heap, less the garbage, at each SIGUSR2. */
const heapReporter = `process.on('SIGUSR2', () => { gc(); console.log(process.memoryUsage().heapUsed / 1e6); })`;

const codingAgent = workspace =>
	scoped(async defer => {
		const {host, pid, send} = await startServing(workspace, defer, [process.execPath, scriptedAgent], {
			flags: ['--acp'],
			nodeFlags: ['--expose-gc', `--import=data:text/javascript,${encodeURIComponent(heapReporter)}`],
		});
		const [delays, processes] = [[], new Set()];
		async function sizeAfter(prompts) {
			for (let index = delays.length; index < prompts; index++) {
				for await (const event of await send(turnScript(index), {conversation: 'one-conversation-for-all'})) {
					if (event.type === 'query') await event.query.answer('yes');
					if (event.type !== 'response' || delays.length > index) continue;
					const [agentPid, saidAt] = event.text.split(' ');
					delays.push(now() - Number(saidAt) / 1e6);
					processes.add(agentPid);
				}
			}

			const resident = rssMb(pid);
			host.kill('SIGUSR2');
			return {resident, heap: Number(String((await once(host.stdout, 'data'))[0]))};
		}

		const [first, second, third] = [await sizeAfter(100), await sizeAfter(1100), await sizeAfter(2100)];
		const growthRow = (measure, from, to) => ({
			measure,
			figure: `${(to.heap - from.heap).toFixed(1)} MB`,
			baseline: `resident: ${megabytes(from.resident)} to ${megabytes(to.resident)}`,
			...atMost(to.heap - from.heap, 1, ' MB'),
		});
		return [
			{
				measure: "serve --acp, agent's first chunk to caller",
				figure: ms(median(delays)),
				baseline: `99th percentile: ${ms(percentile(delays, 99))}`,
				...atMost(median(delays), 5, ' ms'),
			},
			{measure: '  processes for one conversation', figure: String(processes.size), ...atMost(processes.size, 1, '')},
			growthRow('  live heap, growth from prompt 100 to 1,100', first, second),
			growthRow('  and from prompt 1,100 to 2,100', second, third),
		];
	});

/** The caller is a library connection that is already open, so the time is that of `serve` and the bus. */
export async function* serve(workspace) {
	yield await addedTime(workspace);
	yield* await memory(workspace);
}

export async function* bridge(workspace) {
	yield* await codingAgent(workspace);
}
