import {encodeActivity} from '../../library/index.js';
import {pretend, type Script, scriptedService, typeOut} from './script.js';

const turnUsd = 0.0042;
const notes = 'Retries hammer the server after an outage.\nWait longer after each failure, with jitter.';
const delays = 'attempt,longest_wait_ms\n1,200\n2,400\n3,800\n';

const calls = [
	{name: 'Read', input: {file_path: 'notes/retries.md'}, output: notes, ms: 400},
	{name: 'Grep', input: {pattern: 'retry', path: 'src'}, output: 'src/client.ts:41: // retry at once', ms: 300},
];

const report = `# Retrying without a stampede

This reply is **scripted**: every prompt gets the same one, and its tool calls and cost are made up.

## The plan

1. Double the wait after each failure.
2. Pick a *random* part of that wait, so that clients spread out.
   - Cap it with \`maxMs\`.

> A retry is a second request. Make sure that the first is safe to repeat.

| Attempt | Longest wait | Then |
|---|--:|---|
| 1 | 200 ms | retry |
| 2 | 400 ms | retry |
| 3 | 800 ms | give up |

## The code

\`\`\`ts
// Attempts count from 1.
export function backoff(attempt: number, maxMs = 30_000): number {
  return Math.random() * Math.min(maxMs, 100 * 2 ** attempt);
}
\`\`\`

The waits are attached. For the bus that carried this reply, see [the NATS docs](https://docs.nats.io).
`;

export const writer: Script = async context => {
	let turns = 0;
	const service = scriptedService(context, {
		nc: await context.connect(),
		agent: 'writer',
		name: 'report',
		description: 'Send it anything to watch markdown, tool calls and an attachment stream in.',
		attachmentsOk: true,
	});
	service.onPrompt(async ({attachments}, stream) => {
		if (attachments.length > 0) await stream.status(`received ${attachments.length} attached, and read none`);
		for (const call of calls) await pretend(context, stream, call);
		await typeOut(context, stream, report);
		await stream.send({attachments: [{filename: 'waits.csv', content: Buffer.from(delays)}]});
		await stream.status(encodeActivity({type: 'cost', turnUsd, totalUsd: turnUsd * ++turns}));
	});
	await service.start();
};
