// Usage: npm run bench -- [name...] [--minutes N] [--profile] [--program FILE]
import {parseArgs} from 'node:util';
import {printHeading, printRow, printSummary} from './harness/report.js';
import {closeEverything, scoped} from './harness/scope.js';
import {openWorkspace} from './harness/workspace.js';
import {confirm} from './measures/confirm.js';
import {desk} from './measures/desk.js';
import {growth} from './measures/growth.js';
import {hook} from './measures/hook.js';
import {kept} from './measures/kept.js';
import {lastChunk} from './measures/last-chunk.js';
import {library} from './measures/library.js';
import {mention} from './measures/mention.js';
import {overview} from './measures/overview.js';
import {prompt} from './measures/prompt.js';
import {ps} from './measures/ps.js';
import {idle, memory} from './measures/resting.js';
import {review} from './measures/review.js';
import {run} from './measures/run.js';
import {bridge, serve} from './measures/serve.js';
import {sizes} from './measures/sizes.js';
import {soak} from './measures/soak.js';
import {start} from './measures/start.js';
import {stream} from './measures/stream.js';
import {tasks} from './measures/tasks.js';

const measures = {
	prompt,
	confirm,
	desk,
	hook,
	kept,
	serve,
	bridge,
	run,
	tasks,
	mention,
	sizes,
	start,
	stream,
	overview,
	ps,
	review,
	'last-chunk': lastChunk,
	growth,
	idle,
	memory,
	library,
	soak,
};
const allNames = Object.keys(measures);

function readArguments() {
	try {
		const options = {minutes: {type: 'string', default: '30'}, profile: {type: 'boolean'}, program: {type: 'string'}};
		const {values, positionals} = parseArgs({options, allowPositionals: true});
		const unknown = positionals.find(name => !allNames.includes(name));
		if (unknown !== undefined) throw new Error(`There is no measure called "${unknown}".`);
		if (!/^[1-9]\d*$/.test(values.minutes)) throw new Error('--minutes takes a whole number above 0.');
		const names = positionals.length > 0 ? positionals : allNames.filter(name => name !== 'soak');
		return {names, isDefault: positionals.length === 0, ...values, minutes: Number(values.minutes)};
	} catch (error) {
		console.error(
			`${error.message}\nUsage: npm run bench -- [${allNames.join('|')}]... [--minutes N] [--profile] [--program FILE]`,
		);
		process.exit(2);
	}
}

const {names, isDefault, minutes, profile, program} = readArguments();
let isInterrupted = false;

function interrupt() {
	isInterrupted = true;
	void closeEverything().then(() => process.exit(130));
}

for (const signal of ['SIGINT', 'SIGTERM', 'SIGHUP']) process.on(signal, interrupt);
process.stdout.on('error', interrupt);

await scoped(async defer => {
	const workspace = await openWorkspace(defer, {profile, program});
	const rows = [];
	printHeading();
	for (const name of names) {
		try {
			for await (const row of measures[name](workspace, {minutes})) {
				rows.push(row);
				printRow(name, row);
			}
		} catch (error) {
			if (isInterrupted) return;
			// A miss is a result. Only a measure that could not be taken fails the run.
			console.error(`${name} could not be measured: ${error.message}`);
			process.exitCode = 1;
		}
	}

	printSummary(rows);
	if (isDefault) console.log('The 30-minute soak was left out. Run it with: npm run bench -- soak');
	if (profile) console.log(`Profiling slowed these figures. The profiles and their build are in ${workspace.folder}`);
});
