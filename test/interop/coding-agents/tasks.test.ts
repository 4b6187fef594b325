import {expect, test} from 'vitest';
import {deliberately, worktreesOf} from '../../journeys/tasks/support.js';
import {command, send} from '../../support/console.js';
import {at} from '../../support/git.js';
import {startConsole} from '../../support/pty.js';
import {agentNames, codingAgents, shell} from './support/index.js';

const patienceMs = 150_000;

async function openProject(name, uncommitted = {}) {
	const {model, folder, env, trust} = await codingAgents();
	const main = at(folder);
	main.sh('git config user.name Ada; git config user.email ada@example.com');
	main.commit({'a.txt': 'one\n'}, 'Start');
	main.write(uncommitted);
	if (Object.keys(uncommitted).length > 0) trust(name);
	const ui = startConsole({args: ['run', name], cwd: folder, env, cols: 160, rows: 50});
	if (name === 'opencode' && Object.keys(uncommitted).length > 0) {
		await ui.waitFor('Do you trust');
		ui.type('y\r');
	}

	await ui.waitFor('works in', patienceMs);
	return {model, main, ui};
}

test.each(agentNames)('%s works in a task, hears of an undo, and its work is merged', async name => {
	const {model, main, ui} = await openProject(name);
	async function allowStep(reply) {
		await ui.waitFor('1 waiting', patienceMs);
		ui.press('ctrl+o');
		send(ui, 'yes');
		await ui.waitFor(new RegExp(`${reply}.*took`, 's'), patienceMs);
	}

	model.on('first try', shell('touch wrong', {escalate: true}), 'Tried.');
	model.on('second try', shell('git branch --show-current > right', {escalate: true}), 'Mended.');
	await command(ui, 'task first try');
	await allowStep('Tried');
	expect([worktreesOf(main)[0].has('wrong'), main.has('wrong')]).toEqual([true, false]);
	await command(ui, 'undo');
	await ui.waitFor('To bring its changes back');
	send(ui, 'second try');
	await allowStep('Mended');
	expect(JSON.stringify(model.requests)).toContain('The user has undone');
	await command(ui, 'merge');
	await ui.waitFor('Merge into');
	await deliberately(ui, 'y');
	await ui.waitFor('Remove this task?');
	expect([main.files(), ui.screen().includes('lost')]).toEqual([{'a.txt': 'one\n', right: 'task/first-try\n'}, false]);
});

const denials = {
	claude: {'.claude/settings.json': '{"permissions":{"deny":["Bash(touch:*)"]}}'},
	codex: {'.codex/rules/mine.rules': 'prefix_rule(pattern = ["touch"], decision = "forbidden")\n'},
	gemini: {
		'.gemini/settings.json': '{"policyPaths":[".gemini/mine.toml"]}',
		'.gemini/mine.toml':
			'[[rule]]\ntoolName = "run_shell_command"\ncommandPrefix = "touch"\ndecision = "deny"\npriority = 100\n',
	},
	opencode: {'opencode.json': '{"permission":{"bash":{"touch *":"deny"}}}'},
};

test.each(agentNames)("a deny rule of %s's that is not committed holds in a task, and is no change", async name => {
	const {model, main, ui} = await openProject(name, denials[name]);
	model.on('make it', shell('touch made', {escalate: true}), 'Gave up.');
	await command(ui, 'task make it');
	await ui.waitFor(/Gave up.*took|1 waiting/s, patienceMs);
	expect([ui.screen().includes('1 waiting'), worktreesOf(main)[0].has('made')]).toEqual([false, false]);
	await command(ui, 'diff');
	await ui.waitFor('Nothing has changed');
});
