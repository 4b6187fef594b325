import {readFileSync} from 'node:fs';
import {setTimeout as sleep} from 'node:timers/promises';
import {median, now, percentile} from '../harness/numbers.js';
import {projectOf, send} from '../harness/project.js';
import {atMost, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {familyOf} from '../harness/usage.js';

const runs = 7;

function timed(work) {
	const startedAt = now();
	work();
	return now() - startedAt;
}

/** Types until the work is done, and gives each key's delay. */
async function typeDuring(terminal, work) {
	const delays = [];
	let isDone = false;
	const done = work.finally(() => {
		isDone = true;
	});
	while (!isDone) {
		const pressedAt = now();
		terminal.write('§');
		delays.push((await terminal.paints('§')) - pressedAt);
		terminal.write('\x7f');
		await sleep(40);
	}

	await done;
	return delays;
}

async function untilIdle({status}, count) {
	const isDone = ({sessions}) => sessions.length > count && sessions.every(({state}) => state === 'idle');
	do await sleep(300);
	while (!isDone(await status()));
}

async function timeStarts(project) {
	const {folder, git, terminal} = project;
	const [typing, replies, plain] = [[], [], []];
	for (let number = 1; number <= 3; number++) {
		plain.push(timed(() => git(folder, 'worktree', 'add', `../plain-${number}`)));
		const sentAt = await send(terminal, `/task say("Ready " + ${number})`);
		await terminal.shows(new RegExp(String.raw`╭ node.*\+ ${number}\)`));
		terminal.write('§');
		typing.push((await terminal.paints('§')) - sentAt);
		terminal.write('\x7f');
		replies.push((await terminal.shows(new RegExp(`Ready ${number}`))) - sentAt);
		await untilIdle(project, number);
	}

	await send(terminal, '/task say("Ready")');
	await terminal.shows(/╭ node.*"Ready"/);
	const keys = await typeDuring(terminal, untilIdle(project, 4));
	return {typingMs: median(typing), replyMs: median(replies), addMs: median(plain), keys};
}

/** Each turn changes ten files. The times are from Enter to the reply's text, and to its end. */
async function timeTurns(terminal, word) {
	const [starts, ends] = [[], []];
	for (let run = 0; run < runs; run++) {
		const edit = `for (let n = 0; n < 10; n++) fs.appendFileSync("part-0/unit-0/" + n + ".txt", "More\\n")`;
		const sentAt = await send(terminal, `${edit}; say("${word} " + ${run})`);
		starts.push((await terminal.shows(new RegExp(`${word} ${run}`))) - sentAt);
		ends.push((await terminal.shows(new RegExp(`${word} ${run}[^]*took`))) - sentAt);
	}

	return {startMs: median(starts), endMs: median(ends)};
}

async function inLargeRepository(workspace, defer) {
	const project = await projectOf(workspace, defer, 20_000);
	const {git, terminal} = project;
	const plainTurn = await timeTurns(terminal, 'Plain');
	const starts = await timeStarts(project);
	const turn = await timeTurns(terminal, 'Kept');
	const {folder} = (await project.status()).sessions.at(-1);
	const [opening, status, diff] = [[], [], []];
	for (let run = 0; run < runs; run++) {
		const sentAt = await send(terminal, '/diff');
		opening.push((await terminal.paints('Changes against')) - sentAt);
		terminal.write('q');
		await sleep(300);
		status.push(timed(() => git(folder, 'status')));
		diff.push(timed(() => git(folder, 'diff')));
	}

	return {...starts, plainTurn, turn, openMs: median(opening), statusMs: median(status), diffMs: median(diff)};
}

async function processesOfTwenty(workspace, defer) {
	const project = await projectOf(workspace, defer, 20);
	for (let number = 1; number <= 20; number++) {
		await send(project.terminal, `/task say("Ready " + ${number})`);
		await project.terminal.shows(new RegExp(`Ready ${number}[^]*took`));
	}

	await sleep(2000);
	const isAgent = pid => readFileSync(`/proc/${pid}/cmdline`, 'utf8').includes('scripted-acp-agent');
	return familyOf((await project.status()).pid).filter(isAgent).length;
}

/** Tasks in a repository of 20,000 files, beside git's own times there. */
export async function* tasks(workspace) {
	const large = await scoped(defer => inLargeRepository(workspace, defer));
	const {typingMs, replyMs, addMs, keys, plainTurn, turn, openMs, statusMs, diffMs} = large;
	const beside = (measure, ourMs, name, theirMs, limit) => ({
		measure,
		figure: `${ms(ourMs)}, ${times(ourMs / theirMs)}`,
		baseline: `git ${name}: ${ms(theirMs)}`,
		...(limit && atMost(ourMs / theirMs, limit, '×')),
	});
	yield beside('a new task, until it takes typing', typingMs, 'worktree add', addMs, 1.3);
	yield beside("  until its agent's first words", replyMs, 'worktree add', addMs);
	yield beside('/diff, until it opens', openMs, 'status and diff', statusMs + diffMs, 1.5);
	yield beside("what a turn's snapshots add", turn.endMs - plainTurn.endMs, 'status', statusMs, 2);
	yield beside('  of that, before the agent has the prompt', turn.startMs - plainTurn.startMs, 'status', statusMs);
	const slowMs = percentile(keys, 95);
	const figure = `${ms(slowMs)}, ${keys.length} keys`;
	yield {measure: 'key to paint while a task starts, p95', figure, ...atMost(slowMs, 16, ' ms')};
	if (process.platform !== 'linux') return;
	const live = await scoped(defer => processesOfTwenty(workspace, defer));
	yield {measure: 'agent processes, with 20 tasks at rest', figure: String(live), ...atMost(live, 4, '')};
}
