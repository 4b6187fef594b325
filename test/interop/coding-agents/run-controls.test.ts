// What only the person who runs an agent may do: its commands, its looser modes, and its own terminal's conversations.
import {once} from 'node:events';
import {existsSync, mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {setTimeout} from 'node:timers/promises';
import {describe, expect, test} from 'vitest';
import {copied, send} from '../../support/console.js';
import {startConsole} from '../../support/pty.js';
import {until} from '../../support/wait.js';
import {agentNames, codingAgents, writeFile} from './support/index.js';

const patienceMs = 150_000;
const slow = {timeout: 400_000};

/** Where in the home folder each agent keeps a person's commands and skills. Over ACP, Gemini CLI offers neither. */
const places = {
	claude: {command: '.claude/commands', skill: '.claude/skills'},
	codex: {skill: '.agents/skills'},
	gemini: {},
	opencode: {command: '.config/opencode/commands', skill: '.config/opencode/skills'},
};

/** The command of `/terminal`, made to take one prompt and exit. */
const oneShot = {
	claude: (line: string) => `${line} -p "note: word-fifteen"`,
	codex: (line: string) => `${line.replace('codex resume --no-daemon', 'codex exec resume')} "note: word-fifteen"`,
	gemini: (line: string) => `${line} --skip-trust -p "note: word-fifteen"`,
	opencode: (line: string) => `${line.replace('opencode --', 'opencode run --')} "note: word-fifteen"`,
};

async function withAgent(name) {
	const workspace = await codingAgents();
	const {model, folder, env, home} = workspace;
	model.on(/note: ([\w-]+)/, ({match}) => `Noted ${match[1].length}.`);
	model.on(
		'recall:',
		({messages}) => `I recall ${[...new Set(JSON.stringify(messages).match(/word-\w+/g))].join(' ')}.`,
	);
	function put(file: string, text: string) {
		mkdirSync(path.dirname(path.join(home, file)), {recursive: true});
		writeFileSync(path.join(home, file), text);
	}

	async function open() {
		const ui = startConsole({args: ['run', name], cwd: folder, env, rows: 50, cols: 120});
		await ui.waitFor(/╰ \w/, patienceMs);
		return ui;
	}

	return {...workspace, put, open};
}

/** Codex lists only what began in its full terminal, and not in `codex exec`. */
async function talkInCodex(prompt: string, reply: string, options) {
	const terminal = startConsole({...options, command: 'codex', args: ['--no-daemon', prompt]});
	await terminal.waitFor(screen => {
		if (/trust|Try new model/i.test(screen)) terminal.write('\r');
		return screen.includes(reply);
	}, patienceMs);
	await until(() => terminal.write('\x03') ?? Promise.race([terminal.exited, setTimeout(200)]));
}

describe.each(agentNames)('%s', name => {
	test('its commands and skills run from the palette', slow, async () => {
		const {put, open, model} = await withAgent(name);
		const {command, skill} = places[name];
		if (command) put(`${command}/ship.md`, 'The body of ship, for $ARGUMENTS');
		if (skill) put(`${skill}/tidy/SKILL.md`, '---\nname: tidy\ndescription: Tidies up\n---\nThe body of tidy');
		model.on(/The body of ship, for (\w+)/, ({match}) => `Shipped ${match[1]}.`);
		model.on('The body of tidy', 'Tidied.');
		const ui = await open();
		const runs = [
			command && ['ship', ' v2', 'Shipped v2.'],
			skill && ['tidy', '', 'Tidied.'],
			!skill && ['about', '', '0.72.0'],
		];
		for (const [word, input, result] of runs.filter(Boolean)) {
			ui.type(`/${word}`);
			await ui.waitFor(`${name}:${word}`, patienceMs);
			send(ui, input);
			await ui.waitFor(new RegExp(`${result}.*took`, 's'), patienceMs);
		}
	});

	test('a conversation goes on in its own terminal, and comes back', slow, async () => {
		const {open, start, run, model, folder, env} = await withAgent(name);
		// Gemini CLI lists no sessions over ACP.
		const beginsThere = name !== 'gemini';
		if (name === 'codex') await talkInCodex('note: word-one', 'Noted 8', {cwd: folder, env});
		else if (beginsThere) expect((await run(name, 'note: word-one')).code).toBe(0);
		const ui = await open();
		if (!beginsThere) {
			send(ui, 'note: word-one');
			await ui.waitFor(/Noted 8.*took/s, patienceMs);
			send(ui, '/new');
		}

		send(ui, '/resume');
		await ui.waitFor(/\ds ago|\dm ago/, patienceMs);
		ui.press('enter');
		await ui.waitFor(/earlier.*word-one.*Noted 8.*took/s, patienceMs);
		expect(ui.screen()).not.toMatch(/session_context|environment_context/);
		ui.type('note: word-three');
		await ui.waitFor('> note: word-three');
		ui.press('enter');
		await ui.waitFor(/Noted 10.*took/s, patienceMs);

		send(ui, '/terminal');
		await ui.waitFor(() => copied(ui).length > 0, patienceMs);
		const child = start(['sh', '-c', oneShot[name](copied(ui)[0])]);
		child.stdin.end();
		expect(await once(child, 'exit')).toEqual([0, null]);
		expect(JSON.stringify(model.requests.at(-1).messages)).toMatch(/word-one.*word-three.*word-fifteen/);
		send(ui, 'recall:');
		await ui.waitFor('I recall word-one word-three word-fifteen.', patienceMs);
	});
});

test.each(['claude', 'codex'])('%s: Shift+Tab accepts edits once that is confirmed', slow, async name => {
	const {open, model, folder} = await withAgent(name);
	model.on('edit it', writeFile('notes.txt', 'fresh\n'), 'Edited.');
	const ui = await open();
	ui.press('shift+tab');
	await ui.waitFor(/Switch to .*\brm\b/s);
	ui.press('y');
	send(ui, 'edit it');
	await ui.waitFor(/Edited\..*took.*╰ +» /s, patienceMs);
	expect([existsSync(`${folder}/notes.txt`), ui.screen()]).toEqual([true, expect.not.stringContaining('unasked')]);
});
