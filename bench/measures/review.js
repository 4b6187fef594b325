import {randomBytes, randomInt} from 'node:crypto';
import {setTimeout as sleep} from 'node:timers/promises';
import {connect, createInbox} from '@nats-io/transport-node';
import {enter, openConsole} from '../harness/console.js';
import {median, now, percentile} from '../harness/numbers.js';
import {startBus} from '../harness/processes.js';
import {atMost, ms} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const diffBytes = 5_000_000;
const requests = 9;
const rounds = 8;

/** PgDn, next hunk, next file, to the end, PgUp, previous file, to the top. */
const keys = ['\x1b[6~', '\x1b[C', ']', '\x1b[6~', 'G', '\x1b[5~', '[', 'g'];

function largeDiff() {
	let diff = '';
	for (let file = 0; diff.length < diffBytes; file++) {
		diff += `diff --git a/part${file}.ts b/part${file}.ts\n--- a/part${file}.ts\n+++ b/part${file}.ts\n`;
		for (let hunk = 0; hunk < 10; hunk++) {
			diff += `@@ -${hunk * 50 + 1},8 +${hunk * 50 + 1},8 @@\n`;
			for (const [line, sign] of [...'   --++   '].entries())
				diff += `${sign}\tconst limit${hunk}_${line} = settings.read('part${file}', ${randomInt(1e6)});\n`;
		}
	}

	return diff;
}

/** Every key here moves the view, and so rewrites the position in the title. */
async function press(terminal, key) {
	await sleep(randomInt(15, 81));
	const painted = terminal.paints(' asks ');
	const writtenAt = now();
	terminal.write(key);
	return (await painted) - writtenAt;
}

/** Decisions with a 5 MB diff, one after another: each is opened, moved through and declined. */
export async function* review(workspace) {
	const [arrivals, openings, moves] = [[], [], []];
	await scoped(async defer => {
		const bus = await startBus(workspace, defer, {size: 100, config: 'max_payload: 8MB'});
		const terminal = openConsole(workspace, defer, bus, {
			label: 'review',
			args: ['host', '--owner', 'me', '--name', 'here'],
		});
		await terminal.shows(/hosting human\/me\/here/);
		const nc = await connect({servers: bus.url});
		defer(() => nc.close());
		const attachments = [{filename: 'change.diff', content: Buffer.from(largeDiff()).toString('base64')}];
		for (let number = 1; number <= requests; number++) {
			const payload = JSON.stringify({
				prompt: 'Apply?',
				attachments,
				confirm: true,
				call_id: randomBytes(16).toString('hex'),
			});
			const reply = createInbox();
			nc.subscribe(reply, {callback() {}});
			const sentAt = now();
			nc.publish('agents.prompt.human.me.here', payload, {reply});
			arrivals.push((await terminal.paints('1 waiting')) - sentAt);
			await sleep(300);
			openings.push(await press(terminal, '\x0f'));
			for (let round = 0; round < rounds; round++) for (const key of keys) moves.push(await press(terminal, key));
			await enter(terminal, '/decline');
			await terminal.paints('declined');
			terminal.write('\x1b[27u');
		}
	});
	const worst = delays => `worst ${ms(Math.max(...delays))}`;
	yield {
		measure: 'key to paint in a 5 MB diff, p95',
		figure: `${ms(percentile(moves, 95))}, ${moves.length} keys`,
		baseline: worst(moves),
		...atMost(percentile(moves, 95), 16, ' ms'),
	};
	yield {
		measure: '  opening it, median',
		figure: ms(median(openings)),
		baseline: worst(openings),
		...atMost(median(openings), 16, ' ms'),
	};
	yield {measure: '  from sending it to its inbox row, median', figure: ms(median(arrivals))};
}
