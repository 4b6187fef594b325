import {appendFileSync, existsSync, readFileSync, writeFileSync} from 'node:fs';
import {applyPatch} from 'diff';
import {expect, test} from 'vitest';
import {agentNames, readFile, shell, tool, writeFile} from './support/index.js';
import {inOne, workspaceFor} from './support/serving.js';

const edits = {
	claude: (file_path, old_string, new_string) => tool('Edit', {file_path, old_string, new_string}),
	gemini: (file_path, old_string, new_string) =>
		tool('replace', {file_path, old_string, new_string, instruction: 'Edit'}),
	opencode: (filePath, oldString, newString) => tool('edit', {filePath, oldString, newString}),
};

/** Has an agent edit a file, and gives the question and what the file then holds. */
async function editorOf(name) {
	const {model, folder, serve} = await workspaceFor(name);
	const {ask} = await serve();
	let count = 0;
	return async (text: string, before: string, after: string) => {
		const file = `${folder}/${++count}.txt`;
		writeFileSync(file, text);
		model.on(`edit ${count}:`, readFile(file), edits[name](file, before, after));
		const {questions} = await ask(`edit ${count}:`, {answer: 'yes', ...inOne});
		return {question: questions.join(), result: readFileSync(file, 'utf8')};
	};
}

test.each(Object.keys(edits))('the diff in a question is the change that %s makes', async name => {
	const edit = await editorOf(name);
	for (const [text, before, after] of [
		['a\r\nb\r\nc\r\nd\r\n', 'b\nc', 'x\ny\nz'],
		['a\nb\nc\n', 'b', ''],
		['    if i:\n        j()\n', '        j()', '    j()'],
		['a = 1 # old\nb = 2\n', ' # old', ''],
	]) {
		const {question, result} = await edit(text, before, after);
		expect(result).not.toBe(text);
		expect(applyPatch(text, /^--- .*\n(?=\nAnswer)/ms.exec(question)[0]), question).toBe(result);
	}
});

test('OpenCode shows a diff for a file with a byte order mark', async () => {
	const edit = await editorOf('opencode');
	expect((await edit('\ufeffa\n', 'a', 'b')).question).toMatch(/^Edit 1.txt in .*\n-\ufeffa\n\+\ufeffb\n/s);
});

test.each(agentNames)(
	'%s does not overwrite a file that was made while its question waited, and hears why',
	async name => {
		const {model, folder, serve} = await workspaceFor(name);
		model.on('make:', writeFile('fresh.txt', 'theirs\n'));
		model.on('Your step was not allowed. fresh.txt changed', 'I will look again.');
		const {send, ask} = await serve();
		const reply = await send('make:', inOne);
		const query = await reply.query();
		appendFileSync(`${folder}/fresh.txt`, 'mine\n');
		await query.answer('yes');
		expect([await reply.ended, readFileSync(`${folder}/fresh.txt`, 'utf8')]).toEqual([undefined, 'mine\n']);
		expect(reply.text()).toMatch(/^\(Not allowed after all: fresh.txt changed .*I will look again\.$/s);

		// No agent's failed command may pass for one that went well.
		const {activities} = await ask('run: echo why; exit 3', {answer: 'yes', ...inOne});
		expect(activities.find(({type}) => type === 'tool_result')).toMatchObject({
			output: expect.stringMatching(/^why/),
			...(name === 'gemini' ? {caveat: 'no exit code'} : {isError: true, exitCode: 3}),
		});
	},
);

test('Codex shows the file that a move replaces, and calls a read a read', async () => {
	const {model, folder, serve} = await workspaceFor('codex');
	writeFileSync(`${folder}/old`, 'a\nb\n');
	writeFileSync(`${folder}/taken`, 'precious\n');
	model.on(
		'move:',
		tool('apply_patch', '*** Begin Patch\n*** Update File: old\n*** Move to: taken\n@@\n-a\n+A\n*** End Patch\n'),
	);
	const {ask} = await serve();
	const {questions} = await ask('move:', {answer: 'yes', ...inOne});
	expect(questions[0]).toMatch(/^Move old to taken .*\n-precious\n--- a\/old\n\+\+\+ b\/taken\n.*-a\n\+A\n/s);
	expect([existsSync(`${folder}/old`), readFileSync(`${folder}/taken`, 'utf8')]).toEqual([false, 'A\nb\n']);
	expect((await ask('read: taken', inOne)).activities[0]).toMatchObject({name: 'Read', input: {path: 'taken'}});
});

test("Gemini CLI's plan is asked by its text", async () => {
	const {model, serve} = await workspaceFor('gemini', ['--mode', 'plan']);
	const writePlan = ({body}) => {
		const [plans] = /[^\s`"]*\/plans/.exec(JSON.stringify(body.systemInstruction));
		return writeFile(`${plans}/tidy.md`, '# Tidy\n\n1. Do it\n');
	};

	model.on('plan:', writePlan, tool('exit_plan_mode', {plan_filename: 'tidy.md'}));
	const {questions} = await (await serve()).ask('plan:', {answer: 'no'});
	expect(questions).toEqual([expect.stringMatching(/^Go ahead with this plan\?\n\n# Tidy\n\n1. Do it\n/)]);
});

test("OpenCode's list of tasks is a plan, its failed command fails, and it says when it leaves its folder", async () => {
	const {model, folder, home, serve} = await workspaceFor('opencode');
	const {ask} = await serve();
	const todos = ['completed', 'cancelled', 'pending'].map(status => ({content: status, status, priority: 'low'}));
	model.on('list:', tool('todowrite', {todos}));
	expect((await ask('list:', inOne)).activities).toEqual([
		{type: 'progress', text: 'plan:\n[x] completed\n[ ] pending'},
	]);

	const {questions, activities} = await ask(`run: touch ${home}/made; exit 3`, {answer: 'yes', ...inOne});
	expect(questions.map(text => text.split('\n')[0])).toEqual([
		`Let the tool bash use ${home}, outside ${folder}?`,
		`Run this command in ${folder}?`,
	]);
	expect(activities).toMatchObject([{name: 'bash'}, {isError: true}]);
});

test('Codex shows a command with both kinds of quotes as the model wrote it', async () => {
	const {model, serve} = await workspaceFor('codex');
	const command = `cat > "a b" <<'END'\nit's $HOME, \\ and \`x\`!\nEND`;
	model.on('quote:', shell(command, {escalate: true}));
	expect((await (await serve()).ask('quote:', {answer: 'no'})).questions[0]).toContain(`?\n\n${command}\n\n`);
});

test('Claude Code cannot leave work running that it would take up after its reply', async () => {
	const {model, serve} = await workspaceFor('claude');
	await (await serve()).ask('say: Hello.');
	const {tools} = model.requests.at(-1);
	expect(tools.filter(({name}) => /Monitor|Workflow/.test(name))).toEqual([]);
	expect(tools.find(({name}) => name === 'Bash').input_schema.properties).not.toHaveProperty('run_in_background');
});
