// Checks that imports in source/ run one way, and that the library stays free of the UI.
import {readdirSync, readFileSync} from 'node:fs';
import path from 'node:path';
import ts from 'typescript';
import {root} from './root.js';

const library = ['protocol', 'identity', 'connection', 'caller', 'host'];
const layers = [
	...library,
	'text',
	'terminal',
	'editor',
	'files',
	'history',
	'local-server',
	'transcript',
	'state',
	'pages',
	'actions',
	'ui',
	'commands',
];
const offline = ['protocol', 'identity'];

/** The two entry points rank just after the last folder that they may use. */
function rankOf(file) {
	if (/^source\/index\.[jt]s$/.test(file)) return library.length - 0.5;
	if (/^source\/cli\.[jt]s$/.test(file)) return layers.length;
	return file.startsWith('source/') ? layers.indexOf(file.split('/')[1]) : -1;
}

function packageProblem(file, name) {
	if (name === 'agent-console') return 'inside source/, import the module itself';
	if (rankOf(file) < library.length && /^(react|ink)($|[/-])/.test(name)) return 'the library has no UI';
	const connects = /^(@nats-io\/(?!nkeys$)|node:(net|tls)$)/.test(name);
	if (connects && offline.includes(file.split('/')[1])) return 'this folder knows nothing of connections';
}

function problem(file, specifier) {
	if (!specifier.startsWith('.')) return packageProblem(file, specifier);
	const target = path.posix.join(path.posix.dirname(file), specifier);
	if (target === 'package.json') return;
	if (target.startsWith('demos/')) {
		return file.startsWith('source/commands/demo') ? undefined : 'only the demo command uses demos/';
	}

	if (rankOf(target) < 0) return 'that is not a listed folder of source/';
	if (rankOf(target) > rankOf(file)) return 'a folder imports only from earlier ones';
}

function problemsOf(file) {
	if (rankOf(file) < 0) return [`${file} is in no folder that scripts/check-imports.js lists`];
	const {importedFiles} = ts.preProcessFile(readFileSync(path.join(root, file), 'utf8'));
	const specifiers = [...importedFiles.map(({fileName}) => fileName), ...(file.endsWith('.tsx') ? ['react'] : [])];
	return specifiers.flatMap(specifier => {
		const why = problem(file, specifier);
		return why ? [`${file} imports ${specifier}: ${why}`] : [];
	});
}

const problems = readdirSync(path.join(root, 'source'), {recursive: true})
	.filter(file => /\.tsx?$/.test(file))
	.flatMap(file => problemsOf(`source/${file.replaceAll(path.sep, '/')}`));
if (problems.length > 0) {
	console.error(`${problems.join('\n')}\n\nThe order is: ${layers.join(', ')}`);
	process.exitCode = 1;
}
