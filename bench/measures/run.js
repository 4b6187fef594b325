import {appendFileSync, mkdirSync, readdirSync, readFileSync, realpathSync} from 'node:fs';
import path from 'node:path';
import {setTimeout as sleep} from 'node:timers/promises';
import {root} from '../../scripts/root.js';
import {createWorkspace} from '../../test/interop/coding-agents/support/workspace.js';
import {askBackground, projectFoldersOf, stopBackground} from '../../test/support/background.js';
import {enter} from '../harness/console.js';
import {median, percentile} from '../harness/numbers.js';
import {atMost, megabytes, ms, times} from '../harness/report.js';
import {scoped} from '../harness/scope.js';
import {openTerminal} from '../harness/terminal.js';
import {familyOf, meter, rssMb} from '../harness/usage.js';

const runs = 7;
const marks = 100;
const scriptedAgent = ['--acp', '--', process.execPath, path.join(root, 'test/support/scripted-acp-agent.js')];

/** A user, whose agents are the real ones or else the scripted one. */
async function userIn(workspace, defer, {isReal}) {
	const fresh = workspace.freshEnv();
	const home = realpathSync(fresh.HOME);
	const user = isReal ? await createWorkspace(home) : {folder: path.join(home, 'project'), env: {}};
	const env = {...fresh, ...user.env, AGENT_CONSOLE_NATS_SERVER: workspace.serverBinary};
	mkdirSync(user.folder, {recursive: true});
	defer(() => user.model?.stop());
	defer(() => stopBackground(env));
	return {
		...user,
		env,
		run: (within, args) => openTerminal(within, [...workspace.program('run'), 'run', ...args], env, {cwd: user.folder}),
		backgroundPid: async () => (await askBackground(projectFoldersOf(env)[0], {type: 'status'})).pid,
	};
}

/** From spawn until a word that was typed as soon as the program showed its prompt is on screen. */
async function untilTyping(terminal, prompt) {
	await terminal.shows(prompt);
	terminal.write('quokka');
	const typedAt = await terminal.shows(/quokka/);
	// Otherwise the next start would find it as its draft.
	terminal.write('\x15');
	await terminal.shows(/^(?![\s\S]*quokka)/);
	return typedAt - terminal.startedAt;
}

/** The three take turns, so that they meet the same load. */
async function timeStarts(user) {
	const own = defer => untilTyping(openTerminal(defer, [], user.env, {file: 'claude', cwd: user.folder}), /❯/);
	const ours = args => defer => untilTyping(user.run(defer, args), /│ > /);
	const starts = [own, ours(['claude']), ours([])].map(start => ({start, timesMs: []}));
	for (let run = 0; run < runs; run++) {
		for (const {start, timesMs} of starts) {
			timesMs.push(await scoped(start));
			await stopBackground(user.env);
		}
	}

	return starts.map(({timesMs}) => median(timesMs));
}

async function memoryOf(user, defer) {
	user.model.on('greet me', 'Good morning.');
	const terminal = user.run(defer, []);
	await terminal.shows(/● opencode/);
	await enter(terminal, 'greet me');
	await terminal.shows(/Good morning/);
	await sleep(10_000);
	return familyOf(terminal.pid, await user.backgroundPid()).reduce((sum, pid) => sum + rssMb(pid), 0);
}

/** The agent writes 50 lines a second, and notes when it sends each tenth. */
async function timeChunks(user, terminal) {
	const sending = `const sent = []; for (let n = 0; n < ${marks * 10}; n++) {
		await new Promise(resolve => setTimeout(resolve, 20));
		if (n % 10 === 9) sent.push(Number(process.hrtime.bigint()) / 1e6);
		say((n % 10 === 9 ? "mark" + sent.length + "x" : "A line of the reply.") + "\\n");
	} fs.writeFileSync("sent", JSON.stringify(sent))`;
	terminal.write(`\x1b[200~${sending}\x1b[201~`);
	await enter(terminal, ';0;');
	const paintedAt = [];
	for (let mark = 1; mark <= marks; mark++) paintedAt.push(await terminal.paints(`mark${mark}x`));
	await terminal.catchUp();
	await terminal.shows(/took/);
	const sentAt = JSON.parse(readFileSync(path.join(user.folder, 'sent'), 'utf8'));
	return paintedAt.map((at, index) => at - sentAt[index]);
}

function addTurns(user, count) {
	const [folder] = projectFoldersOf(user.env);
	const log = readdirSync(folder).find(name => name.endsWith('.jsonl'));
	const turn = number =>
		[
			{type: 'prompt', text: `Prompt ${number}`, files: []},
			{type: 'text', text: 'A line of an *earlier* reply.\n'.repeat(40)},
			{type: 'end', outcome: 'complete', text: ''},
		].map(record => `${JSON.stringify({v: 1, turn: `turn-${number}`, at: Date.now(), ...record})}\n`);
	appendFileSync(path.join(folder, log), Array.from({length: count}, (_, number) => turn(number).join('')).join(''));
}

async function inScriptedProject(workspace, defer) {
	const user = await userIn(workspace, defer, {isReal: false});
	const inConsole = (args, work) => scoped(within => work(user.run(within, args)));
	const delays = await inConsole(scriptedAgent, async terminal => {
		await terminal.shows(/works in/);
		return timeChunks(user, terminal);
	});
	addTurns(user, 1000);
	await inConsole(scriptedAgent, async terminal => {
		await terminal.shows(/earlier/);
		await enter(terminal, 'await touch("made")');
		await terminal.shows(/1 waiting/);
	});
	const attaching = [];
	for (let run = 0; run < runs; run++) {
		attaching.push(await inConsole([], async terminal => (await terminal.shows(/1 waiting/)) - terminal.startedAt));
	}

	// V8 clears up after the start within this time.
	await sleep(15_000);
	const meters = familyOf(await user.backgroundPid()).map(meter);
	await sleep(30_000);
	const [own, ...others] = meters.map(used => used().percent);
	return {delays, attachMs: median(attaching), cpu: own, otherCpu: others.reduce((sum, each) => sum + each, 0)};
}

const inRealProject = async (workspace, defer) => {
	const user = await userIn(workspace, defer, {isReal: true});
	user.trust('claude');
	const [claudeMs, oneMs, allMs] = await timeStarts(user);
	return {claudeMs, oneMs, allMs, memory: await memoryOf(user, defer)};
};

/** The real agents, and with them the baseline, are there only under `npm run test:agents -- --bench`. */
export async function* run(workspace) {
	const real = process.env.AGENT_CONSOLE_CODING_AGENTS && (await scoped(defer => inRealProject(workspace, defer)));
	const {delays, attachMs, cpu, otherCpu} = await scoped(defer => inScriptedProject(workspace, defer));
	const beside = (measure, ourMs) => ({
		measure,
		figure: `${ms(ourMs)}, ${times(ourMs / real.claudeMs)}`,
		baseline: `Claude's own terminal: ${ms(real.claudeMs)}`,
		...atMost(ourMs / real.claudeMs, 1, '×'),
	});
	const attaching = 'attaching to a question, after 1,000 turns';
	if (real) {
		yield beside('run claude, until it takes typing', real.oneMs);
		yield beside('the same, with all four agents', real.allMs);
		yield beside(attaching, attachMs);
		const measure = 'all processes, four agents and one in use';
		yield {measure, figure: megabytes(real.memory), ...atMost(real.memory, 450, ' MB')};
	} else yield {measure: attaching, figure: ms(attachMs), baseline: 'needs the real agents'};

	const slowMs = percentile(delays, 95);
	const baseline = `median: ${ms(median(delays))}`;
	yield {measure: "the agent's chunk to paint, p95", figure: ms(slowMs), baseline, ...atMost(slowMs, 60, ' ms')};
	yield {
		measure: 'background CPU, with a question waiting',
		figure: `${cpu.toFixed(2)}%`,
		baseline: `its server and agent: ${otherCpu.toFixed(2)}%`,
		...atMost(cpu, 0.5, '%'),
	};
}
