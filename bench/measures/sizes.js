import {writeFileSync} from 'node:fs';
import {setTimeout as sleep} from 'node:timers/promises';
import {now} from '../harness/numbers.js';
import {timeNode} from '../harness/processes.js';
import {projectOf, send} from '../harness/project.js';
import {atMost, count, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';

const numbers = length => Array.from({length}, (_, number) => number);

/** From the Enter that sends this text until the screen matches. */
async function timeSent(terminal, text, pattern) {
	const sentAt = await send(terminal, text);
	return (await terminal.shows(pattern)) - sentAt;
}

/** It first waits as a person would, since a key that comes sooner confirms nothing. */
async function timeKey(terminal, key, pattern) {
	await sleep(800);
	await terminal.catchUp();
	const pressedAt = now();
	terminal.write(key);
	return (await terminal.shows(pattern)) - pressedAt;
}

async function* controls({terminal, env}, scale) {
	const [choices, turns, lines] = [60 * scale, 100 * scale, 5000 * scale];
	const offer = `const all = Array.from({length: ${choices}}, (_, n) => 'pick' + n);
		update('available_commands_update', {availableCommands: all.map(name => ({name, description: 'Does ' + name}))});
		const options = all.map(value => ({value, name: value}));
		const model = {id: 'llm', name: 'Model', category: 'model', type: 'select', currentValue: 'pick0', options};
		update('config_option_update', {configOptions: [model]}); say('Offer' + 'ed')`;
	await timeSent(terminal, offer, /Offered[\s\S]*took/);
	yield ['/model', `${choices} models`, await timeSent(terminal, '/model', /pick1\b/)];
	await timeKey(terminal, '\x1b', /Offered/);
	yield ['the palette', `${choices} commands`, await timeKey(terminal, '/pick', /Does pick/)];
	await timeKey(terminal, '\x1b', /^(?![\s\S]*Does pick)/);
	terminal.write('\x15');

	yield ['!seq', `${count(lines)} lines`, await timeSent(terminal, `!seq ${lines}`, /exit 0/)];
	await timeKey(terminal, '\x1b', /Offered/);

	const tools = `for (let n = 0; n < ${turns}; n++) {
		update('tool_call', {toolCallId: 't' + n, title: 'Terminal', kind: 'execute', rawInput: {command: 'make part' + n}});
		const content = [{type: 'content', content: {type: 'text', text: 'Began part ' + n + '\\n' + 'Built a piece\\n'.repeat(20)}}];
		update('tool_call_update', {toolCallId: 't' + n, status: 'completed', content});
	} say('Mad' + 'e all')`;
	yield ['a turn', `${count(turns)} tool cards`, await timeSent(terminal, tools, /Made all[\s\S]*took/)];
	yield ['opening those', `${count(turns)} tool cards`, await timeKey(terminal, '\x14', /(?:Built a piece.*\n.*){20}/)];

	const store = (name, memory) => writeFileSync(`${env.HOME}/session-${name}.json`, JSON.stringify(memory));
	for (const number of numbers(choices)) store(number, {title: `Earlier job ${number}`});
	const said = numbers(turns).map(number => [
		`Prompt ${number}`,
		`${'A line of *this* reply.\n'.repeat(20)}End ${number}`,
	]);
	store('long', {title: 'The long one', said});
	yield ['/resume', `${choices} conversations`, await timeSent(terminal, '/resume long', /The long one/)];
	yield ['resuming one', `${count(turns)} turns`, await timeKey(terminal, '\r', new RegExp(`End ${turns - 1}`))];
}

async function* changes({terminal}, scale) {
	const files = 30 * scale;
	const size = `${files} files`;
	const edit = word => `for (let n = 0; n < ${files}; n++) {
		fs.appendFileSync('part-0/unit-' + Math.floor(n / 20) + '/' + n + '.txt', '${word} line\\n'.repeat(60));
	} say('Wrote ' + '${word}')`;
	await timeSent(terminal, `/task ${edit('first')}`, /Wrote first[\s\S]*took/);
	await timeSent(terminal, edit('second'), /Wrote second[\s\S]*took/);
	yield ['/diff', size, await timeSent(terminal, '/diff', /Changes against/)];
	await timeKey(terminal, 'q', /Wrote second/);
	yield ['/undo', size, await timeSent(terminal, '/undo', /To bring its changes back/)];
	yield ['/merge, to its diff', size, await timeSent(terminal, '/merge Done', /Merge as/)];
	terminal.write('G');
	await timeKey(terminal, 'y', /./);
	yield ['/merge, from the yes', size, await timeKey(terminal, 'y', /Merged into/)];
	yield ['removing the task', size, await timeKey(terminal, 'y', /Removed/)];
}

async function* manyTasks({terminal, open, env, folder, agent}, scale, workspace) {
	const tasks = 5 * scale;
	const size = `${tasks} tasks`;
	const run = async (...args) =>
		(await timeNode(workspace, [...workspace.program('run'), 'run', ...args], undefined, {env, cwd: folder})).elapsedMs;
	let lastMs;
	for (const number of numbers(tasks)) lastMs = await run('--task', `say('Job ${number}')`, ...agent);
	yield ['run --task', size, lastMs];
	await terminal.shows(/Job 0/);
	yield ['run --list', size, await run('--list')];
	const second = open();
	yield ['run, attaching', size, (await second.shows(/Job 0/)) - second.startedAt];
	yield ['run --stop', size, await run('--stop')];
}

/** The screens and commands of `run`, at a usual size and at ten times that. Each is timed once. */
export async function* sizes(workspace) {
	for (const scene of [controls, changes, manyTasks]) {
		const rowsAt = scale =>
			scoped(async defer => {
				const rows = [];
				const project = await projectOf(workspace, defer, 500, {hasControls: true});
				for await (const row of scene(project, scale, workspace)) rows.push(row);
				return rows;
			});
		const usual = await rowsAt(1);
		for (const [at, [name, size, largeMs]] of (await rowsAt(10)).entries()) {
			const [, usualSize, usualMs] = usual[at];
			yield {
				measure: `${name}, with ${size}`,
				figure: `${ms(largeMs)}, ${times(largeMs / usualMs)}`,
				baseline: `${usualSize}: ${ms(usualMs)}`,
				...atMost(largeMs / usualMs, 10, '×'),
			};
		}
	}
}
