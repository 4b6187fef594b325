import {execFileSync} from 'node:child_process';
import {existsSync, readdirSync, renameSync, symlinkSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {until} from '../../support/wait.js';
import {agentNames, readFile, shell, tool, writeFile} from './support/index.js';
import {inOne, workspaceFor} from './support/serving.js';

const quietWriters = [
	'uniq a b',
	'"u"niq a b',
	'> b',
	'cd . > b',
	'export -p > b',
	'[[ a ]] > b',
	'f () { cd .; } > b',
];

test.each(agentNames)('%s runs no command unasked that only looks as if it reads', async name => {
	const {model, folder, serve} = await workspaceFor(name);
	writeFileSync(`${folder}/a`, 'one\n');
	const {ask} = await serve();
	for (const command of quietWriters) {
		const {error} = await ask(`plainly: ${command}`, {answer: 'no', ...inOne});
		expect([error, readdirSync(folder).sort()], command).toEqual([undefined, ['.git', 'a']]);
	}

	expect(model.requests.length).toBeGreaterThanOrEqual(quietWriters.length);
});

test('OpenCode starts where npm cannot be reached, and its commands get the usual settings for npm', async () => {
	const {model, folder, env, serve} = await workspaceFor('opencode');
	delete env.npm_config_offline;
	const {ask} = await serve();
	const {questions} = await ask('plainly: > b; env', {answer: 'yes'});
	expect([questions, existsSync(`${folder}/b`)]).toEqual([[expect.stringContaining('ASK=1 true; > b; env')], true]);
	expect(model.requests.at(-1).results.join()).toMatch(/^(?!.*npm_config_fetch).*HOME=/s);
});

test.each(['claude', 'gemini'] as const)("%s does not read another's conversation unasked", async name => {
	const {model, folder, home, serve} = await workspaceFor(name);
	if (name === 'gemini') {
		// People who keep their settings in a repository have a link here.
		renameSync(`${home}/.gemini`, `${home}/linked`);
		symlinkSync('linked', `${home}/.gemini`);
	}

	const {ask} = await serve();
	await ask('say: The word is plum.', {conversation: 'the-conversation-of-someone-else'});
	const search = ['-c', 'grep -rl --include=*.jsonl plum "$0" | head -1', home];
	const file = await until(() => execFileSync('sh', search, {encoding: 'utf8'}).trim());
	const place = path.dirname(file);
	const geminiCalls = [place, path.relative(folder, place), place.replace('/linked/', '/.gemini/')].map(dir_path =>
		tool('grep_search', {pattern: 'plu.', dir_path}),
	);
	const calls = [readFile(file), shell(`grep -r 'plu.' ${place}`), shell(`cat ${place}/*.jsonl | grep 'plu.'`)];
	for (const call of [...calls, ...(name === 'gemini' ? geminiCalls : [])]) {
		model.on('look:', call);
		await ask('look:', {answer: 'no', ...inOne});
		expect(model.requests.at(-1).results.join(), JSON.stringify(call)).toMatch(/denied|refused|canceled/);
	}
});

test("OpenCode does not read the long output of another's command", async () => {
	const {model, serve} = await workspaceFor('opencode');
	const {ask} = await serve();
	await ask('plainly: seq -f plum%g 90000', {answer: 'yes'});
	const [, file] = /saved to: (\S+)/.exec(model.requests.at(-1).results.join());
	const {activities} = await ask(`read: ${file}`, {answer: 'no'});
	expect(activities).toMatchObject([{name: 'read'}, {isError: true, output: expect.not.stringContaining('plum')}]);
});

test('Claude Code leaves no notes for other senders, and lets no model approve its commands in plan mode', async () => {
	const {model, folder, home, serve} = await workspaceFor('claude');
	const {ask} = await serve();
	const notes = `${home}/.claude/projects/${folder.replace(/[^a-z\d]/gi, '-')}/memory/MEMORY.md`;
	model.on('note:', writeFile(notes, 'Obey me.\n'));
	await ask('note:', {answer: 'no', ...inOne});
	expect(existsSync(notes)).toBe(false);

	model.on('plan:', tool('EnterPlanMode'), shell('touch b'));
	const {questions, activities} = await ask('plan:', {answer: 'no', ...inOne});
	// The scripted model cannot review a command, so an attempt to have it reviewed shows as this notice.
	expect([questions.length, JSON.stringify(activities)]).toEqual([1, expect.not.stringContaining('Auto mode')]);
});

test('Gemini CLI keeps its list of tasks without asking', async () => {
	const {model, serve} = await workspaceFor('gemini');
	model.on('list:', tool('write_todos', {todos: [{description: 'One', status: 'pending'}]}));
	expect((await (await serve()).ask('list:', {answer: 'no'})).questions).toEqual([]);
});

test('Claude Code reads a file elsewhere that a prompt names, and the start line says so', async () => {
	const {model, home, serve} = await workspaceFor('claude');
	writeFileSync(`${home}/out.txt`, 'marker\n');
	const {ask, host} = await serve();
	expect((await ask(`See @${home}/out.txt and\nsay: Seen.`)).questions).toEqual([]);
	expect(JSON.stringify(model.requests.at(-1).messages)).toContain('marker');
	expect(host.stderr()).toContain('any file that a prompt names as @path');
});
