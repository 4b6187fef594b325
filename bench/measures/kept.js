import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {median, now} from '../harness/numbers.js';
import {startBus} from '../harness/processes.js';
import {atMost, count, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const chunks = 50_000;

/** Times a run to its first output, and to its end. */
async function run(workspace, env, args) {
	const startedAt = now();
	const child = spawn(process.execPath, [...workspace.program(`kept-${args[0]}`), ...args], {
		env,
		stdio: ['ignore', 'pipe', 'ignore'],
	});
	const result = {output: ''};
	child.stdout.on('data', data => {
		result.firstMs ??= now() - startedAt;
		result.output += data;
	});
	const [code] = await once(child, 'close');
	if (code !== 0) throw new Error(`${args.join(' ')} ended with ${code}`);
	return {...result, elapsedMs: now() - startedAt};
}

export async function* kept(workspace) {
	yield* await scoped(async defer => {
		const config = `jetstream {store_dir: "${workspace.folder}/jetstream"}`;
		const {url, target, call} = await startBus(workspace, defer, {size: 100, config});
		const [on, off] = [workspace.freshEnv(), workspace.freshEnv()];
		const prompt = ['prompt', '-s', url, target, 'hello'];
		await run(workspace, on, ['keep', 'on', '-s', url]);
		const [own, plain, replays, lives] = [[], [], [], []];
		for (let round = 0; round < 15; round++) {
			plain.push((await run(workspace, off, prompt)).firstMs);
			own.push((await run(workspace, on, prompt)).firstMs);
		}

		const [{output: id}] = await Promise.all([run(workspace, on, [...prompt, '--detach']), call('flood', chunks)]);
		for (let round = 0; round < 5; round++) {
			const [live] = await Promise.all([run(workspace, off, prompt), call('flood', chunks)]);
			const replay = await run(workspace, on, ['resume', id.trim(), '-s', url]);
			if (replay.output.length !== live.output.length) throw new Error('the replay differs from the live reply');
			lives.push(live.elapsedMs);
			replays.push(replay.elapsedMs);
		}

		const ratio = median(own) / median(plain);
		return [
			{
				measure: 'prompt to its first chunk, replies kept',
				figure: `${ms(median(own))}, ${times(ratio)}`,
				baseline: `not kept: ${ms(median(plain))}`,
				...atMost(ratio, 1.5, '×'),
			},
			{
				measure: `resume of ${count(chunks)} chunks`,
				figure: ms(median(replays)),
				baseline: `prompt, live: ${ms(median(lives))}`,
				...atMost(median(replays), 1200, ' ms'),
			},
		];
	});
}
