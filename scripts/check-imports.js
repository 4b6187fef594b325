// Checks that each tier of source/ imports only from those that it may use, that no imports form a circle, and that
// nats.js internals stay in one place.
import {readdirSync, readFileSync} from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import {root} from './root.js';

const mayUse = {
	library: [],
	core: ['library'],
	tui: [],
	console: ['library', 'core', 'tui'],
	cli: ['library', 'core', 'tui', 'console'],
};

const adapter = /^source\/library\/nats-internals\//;
const onlyAdapter = 'only library/nats-internals touches the internals of nats.js';
/** nats.js exports some internals beside its API. Its types hide the rest, so reaching those takes a cast. */
const internals = /\b(\w+Impl|setTransportFactory|nc as)\b/;

/** Packages that belong in certain places only. */
const homes = [
	[/^(react|ink)($|[/-])/, /^source\/(tui|console)\//, 'only tui and console draw'],
	[/^meow$/, /^source\/cli\/arguments\//, 'only cli/arguments reads arguments'],
	[
		/^(@nats-io\/|node:(net|tls)$)/,
		/^source\/(?!tui|console|library\/(protocol|identity))/,
		'this folder knows nothing of connections',
	],
	[/^@nats-io\/[^/]+\//, adapter, onlyAdapter],
	[/^agent-console$/, /^$/, 'inside source/, import the module itself'],
];

const tierOf = file => /^source\/(\w+)\//.exec(file)?.[1];

function problem(file, specifier) {
	if (!specifier.startsWith('.')) return homes.find(([name, home]) => name.test(specifier) && !home.test(file))?.[2];
	const target = path.posix.join(path.posix.dirname(file), specifier);
	if (target === 'package.json' || tierOf(target) === tierOf(file)) return;
	if (!tierOf(target)) return 'source/ imports nothing from outside it';
	const allowed = mayUse[tierOf(file)];
	if (!allowed.includes(tierOf(target))) return `${tierOf(file)} may use ${allowed.join(', ') || 'no other tier'}`;
}

/** For each file, the files of source/ that it imports. An import of a type counts: it ties two files just as much. */
const graph = new Map();

function circles() {
	const found = [];
	const finished = new Set();
	function visit(file, trail) {
		if (trail.includes(file)) found.push(`A circle: ${[...trail.slice(trail.indexOf(file)), file].join(' → ')}`);
		else if (!finished.has(file)) {
			for (const next of graph.get(file) ?? []) visit(next, [...trail, file]);
			finished.add(file);
		}
	}

	for (const file of graph.keys()) visit(file, []);
	return found;
}

const withoutExtension = file => file.replace(/\.[jt]sx?$/, '');

function problemsOf(file) {
	if (!Object.hasOwn(mayUse, tierOf(file))) return [`${file} is in none of ${Object.keys(mayUse).join(', ')}`];
	const text = readFileSync(path.join(root, file), 'utf8');
	const internal = !adapter.test(file) && internals.exec(text)?.[0];
	if (internal) return [`${file} has "${internal}": ${onlyAdapter}`];
	const {importedFiles} = ts.preProcessFile(text);
	const specifiers = [...importedFiles.map(({fileName}) => fileName), ...(file.endsWith('.tsx') ? ['react'] : [])];
	const targets = specifiers.filter(each => each.startsWith('.')).map(each => path.posix.join(file, '..', each));
	graph.set(withoutExtension(file), new Set(targets.map(withoutExtension)));
	return specifiers.flatMap(specifier => {
		const why = problem(file, specifier);
		return why ? [`${file} imports ${specifier}: ${why}`] : [];
	});
}

const problems = readdirSync(path.join(root, 'source'), {recursive: true})
	.filter(file => /\.tsx?$/.test(file))
	.flatMap(file => problemsOf(`source/${file.replaceAll(path.sep, '/')}`));
problems.push(...circles());
if (problems.length > 0) {
	console.error(problems.join('\n'));
	process.exitCode = 1;
}
