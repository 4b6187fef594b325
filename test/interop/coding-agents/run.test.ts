import {readdirSync} from 'node:fs';
import {expect, test} from 'vitest';
import {send} from '../../support/console.js';
import {startConsole} from '../../support/pty.js';
import {agentNames, codingAgents, shell, tool, writeFile} from './support/index.js';

const patienceMs = 150_000;

test('run drives all four in one console, and each remembers after a restart', {timeout: 600_000}, async () => {
	const {model, folder, env} = await codingAgents();
	model.on(/run: (\S+)/, ({match}) => shell(`touch ${match[1]}`, {escalate: true}), 'The command is over.');
	model.on(/write: (\S+)/, ({match}) => writeFile(match[1], 'fresh line\n'), 'The edit is over.');
	model.on(
		'make a plan',
		tool('todowrite', {todos: [{content: 'Fix it', status: 'in_progress', priority: 'high'}]}),
		'Planned.',
	);
	model.on('recall:', ({messages}) => `I recall ${JSON.stringify(messages).match(/password-of-\w+/)}.`);
	const start = () => startConsole({args: ['run'], cwd: folder, env, rows: 50});
	const made = () => readdirSync(folder).filter(name => /^(?:ran|wrote)-/.test(name));

	async function allow(ui, prompt: string, question: RegExp, ending: RegExp) {
		const before = made();
		send(ui, prompt);
		await ui.waitFor(question, patienceMs);
		expect(made()).toEqual(before);
		ui.press('ctrl+o');
		send(ui, 'y');
		await ui.waitFor(ending, patienceMs);
	}

	const first = start();
	await first.waitFor(/● claude-code +● codex +● gemini +● opencode/, patienceMs);
	for (const name of agentNames) {
		await allow(
			first,
			`run: ran-${name} password-of-${name}`,
			/Run this command.*waiting…/s,
			/The command is over.*took/s,
		);
		await allow(first, `write: wrote-${name}`, /┃ \+fresh line.*waiting…/s, /│ \+fresh line.*The edit is over.*took/s);
		expect(first.screen().match(/you answered y/g)).toHaveLength(2);
		first.press('tab');
	}

	expect(made()).toHaveLength(8);
	first.press('ctrl+c');
	expect((await first.exited).exitCode).toBe(0);

	const second = start();
	await second.waitFor(/● opencode/, patienceMs);
	for (const name of agentNames) {
		send(second, 'recall:');
		await second.waitFor(new RegExp(`I recall password-of-${name}.*took`, 's'), patienceMs);
		if (name !== 'opencode') second.press('tab');
	}

	send(second, 'make a plan');
	await second.waitFor(/plan · 0 of 1 done.*▸ Fix it.*Planned.*took/s);
	second.press('ctrl+c');
	await second.exited;
});
