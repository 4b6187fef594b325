import {readdirSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {manifestOf, root} from './root.js';

function notice(folder) {
	const {name, version, license, author, homepage} = manifestOf(folder);
	const texts = readdirSync(path.resolve(root, folder))
		.filter(file => /^(licen[cs]e|copying|notice)/i.test(file))
		.map(file => readFileSync(path.resolve(root, folder, file), 'utf8').trim());
	if (!license && texts.length === 0) throw new Error(`${name} is bundled, but states no licence`);
	const credit = [author?.name ?? author, homepage].filter(Boolean).join('\n');
	return [`${name} ${version} (${license ?? 'see below'})`, ...(texts.length > 0 ? texts : [credit])].join('\n\n');
}

/** The licence of every package that has code in the bundle, from esbuild's metafiles. */
export function notices(metafiles) {
	const inputs = metafiles.flatMap(({outputs}) => Object.values(outputs)).flatMap(output => Object.keys(output.inputs));
	// A plugin's namespace may come before the path.
	const folders = inputs.map(input => /^(?:[\w-]+:)?(.*node_modules\/(?:@[^/]+\/)?[^/]+)\//.exec(input)?.[1]);
	const entries = new Set([...new Set(folders)].filter(Boolean).map(notice).sort());
	return `${['agent-console bundles the packages below.', ...entries].join(`\n\n${'-'.repeat(80)}\n\n`)}\n`;
}
