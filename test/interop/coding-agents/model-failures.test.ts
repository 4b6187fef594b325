// What a caller gets when an agent's model fails. The reference has a table of the cases that give no error.
import {rmSync} from 'node:fs';
import {expect, test} from 'vitest';
import {until} from '../../support/wait.js';
import {atFirst, brokenStream, httpError, outputLimit, refusal} from './support/model.js';
import {inOne, workspaceFor} from './support/serving.js';

const failed = (words: string | RegExp, code = 500) => ({error: {code, description: expect.stringMatching(words)}});
const unnoticed = (text: string) => ({text, error: undefined});
const restarted = {
	text: "1\n2\n\n\n(The model's reply broke off here, and starts again.)\n\n1\n2\n3\n",
	...failed('part of it may repeat'),
};

const expected = {
	claude: {
		400: failed('400'),
		429: failed('429'),
		503: failed('503'),
		broken: restarted,
		limit: failed('output token maximum'),
		refusal: failed('refused'),
	},
	codex: {
		400: {text: '', ...failed('Scripted error 400')},
		429: {text: '', ...failed('429')},
		503: {text: '', ...failed('503')},
		broken: restarted,
		limit: {text: 'Half of', ...failed('max_output_tokens')},
		refusal: {text: '', ...failed('Flagged')},
	},
	// It waits for minutes before it gives up on a 503, so that has a test of its own.
	gemini: {
		400: failed('400'),
		429: failed(/quota|429/, 429),
		broken: {text: '1\n2\n', ...failed('terminated')},
		ended: restarted,
		limit: unnoticed('Half of'),
		refusal: {text: '', ...failed('SAFETY_BLOCKED')},
	},
	opencode: {
		400: failed('400'),
		429: failed('429'),
		503: failed('503'),
		broken: unnoticed('1\n2\n1\n2\n3\n'),
		limit: unnoticed('Half of'),
		refusal: failed('refused'),
	},
};

test.each(Object.keys(expected))('what a caller of %s gets when its model fails', async name => {
	const {model, serve} = await workspaceFor(name);
	const {send, ask} = await serve();
	let reply: Awaited<ReturnType<typeof send>>;
	const twoLines = () => until(() => reply.text() === '1\n2\n');
	for (const status of [400, 429, 503]) model.on(`case ${status}`, httpError(status));
	model.on('case broken', atFirst(brokenStream('1\n2\n', twoLines), '1\n2\n3\n'));
	model.on('case ended', atFirst(brokenStream('1\n2\n', twoLines, 'end'), '1\n2\n3\n'));
	// Claude Code asks for the rest a few times.
	model.on('case limit', ...Array(5).fill(outputLimit('Half of')));
	model.on('case refusal', refusal(), refusal());
	for (const [failure, outcome] of Object.entries(expected[name])) {
		reply = await send(`case ${failure}`, inOne);
		const error = await reply.ended;
		expect.soft({text: reply.text(), error}, failure).toMatchObject(outcome);
	}

	expect(await ask('say: Well again.', inOne)).toMatchObject(unnoticed('Well again.'));
	if (name !== 'gemini') return;
	reply = await send('case 503', inOne);
	await until(() => reply.of('status').some(({status}) => /^retrying: .*503/.test(status)));
	await reply.stream.cancel();
});

test('Codex starts a conversation anew once its own files of it are gone', async () => {
	const {home, serve} = await workspaceFor('codex');
	const first = await serve();
	await first.ask('say: One.', inOne);
	await first.stop();
	rmSync(`${home}/.codex/sessions`, {recursive: true});
	const {ask} = await serve();
	expect(await ask('say: Two.', inOne)).toMatchObject({text: expect.stringMatching(/a new one\.\)\n\nTwo\.$/)});
	expect(await ask('say: Three.', inOne)).toMatchObject(unnoticed('Three.'));
});
