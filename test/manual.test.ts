import {existsSync, readFileSync} from 'node:fs';
import path from 'node:path';
import {globSync} from 'tinyglobby';
import {expect, test} from 'vitest';
import {withCommands, withKeys} from '../scripts/generated-pages.js';
import {root} from '../scripts/root.js';
import {spell} from '../source/cli/arguments/flags.js';
import * as help from '../source/cli/arguments/help.js';
import {commands} from '../source/cli/arguments/table.js';
import {helpSections} from '../source/console/actions/help.js';
import {actions} from '../source/console/actions/table.js';

const read = page => readFileSync(path.join(root, page), 'utf8');
const prose = page => read(page).replace(/^```.*?^```/gms, '');
const pages = (...patterns) => globSync(patterns, {cwd: root});

test('the reference has the current keys and commands; `npm run docs` updates it', () => {
	const [keys, flags] = [read('docs/reference/keys.md'), read('docs/reference/commands.md')];
	expect(keys).toBe(withKeys(keys, helpSections(actions)));
	expect(flags).toBe(withCommands(flags, commands, {...help, spell}));
});

test('every link leads to a file, and to a heading in it', () => {
	const anchorOf = ([, heading]) =>
		heading
			.toLowerCase()
			.replace(/[^\w -]/g, '')
			.replaceAll(' ', '-');
	const leadsSomewhere = (from, link) => {
		const [file, anchor] = link.split('#');
		const page = file ? path.join(path.dirname(from), file) : from;
		if (!existsSync(path.join(root, page))) return false;
		return !anchor || [...prose(page).matchAll(/^#+ (.*)$/gm)].map(anchorOf).includes(anchor);
	};

	const broken = pages('*.md', 'demos/*.md', 'docs/**/*.md').flatMap(page =>
		[...prose(page).matchAll(/`[^`\n]*`|\]\((?!https?:)([^)]+)\)/g)]
			.filter(([, link]) => link && !leadsSomewhere(page, link))
			.map(([, link]) => `${page}: ${link}`),
	);
	expect(broken).toEqual([]);
});

test.each([
	['the README and the guides', 8000, ['README.md', 'docs/*.md']],
	['the pages of the reference', 32_000, ['docs/reference/*.md']],
])('%s stay under %i words', (_name, limit, patterns) => {
	expect(pages(...patterns).flatMap(page => read(page).match(/\S+/g)).length).toBeLessThan(limit);
});
