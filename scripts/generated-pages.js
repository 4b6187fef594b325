// The parts of the manual that are made from the program's own tables. Each replaces whatever follows a page's marker.
const marker = '<!-- The rest is made from the source by `npm run docs`. -->';

const withRest = (page, sections) => `${page.split(marker)[0]}${marker}\n\n${sections.join('\n\n')}\n`;

const code = text => `\`${text}\``;
const item = (names, description) => `- ${names.map(code).join(' or ')}: ${description.replaceAll('$', '\\$')}`;
const listOf = words => new Intl.ListFormat('en-GB').format(words);

/** The help repeats a key under each pane. Here it stands once, under a heading that names them all, with its command. */
export function withKeys(page, sections) {
	const rows = new Map();
	for (const {title, entries} of sections.filter(({title}) => !/^(Editing|In a menu)/.test(title))) {
		for (const [name, description] of entries) {
			const key = title === 'Commands' && [...rows.values()].find(row => row.description === description);
			const id = `${name} ${description}`;
			if (key) key.names.push(name);
			else rows.set(id, {names: [name], description, titles: [...(rows.get(id)?.titles ?? []), title]});
		}
	}

	const headingOf = ({titles}) => listOf(titles.map((title, at) => (at > 0 ? title.replace(/^In /, '') : title)));
	const under = heading =>
		[...rows.values()].filter(row => headingOf(row) === heading).map(row => item(row.names, row.description));
	const headings = [...new Set([...rows.values()].map(headingOf))];
	return withRest(
		page,
		headings.map(heading => [`## ${heading}`, '', ...under(heading)].join('\n')),
	);
}

/** Explains each flag under the first command that has it. `help` has the functions behind `agent-console help`. */
export function withCommands(page, commands, help) {
	const explained = new Set();
	const isUsual = meaning => meaning.startsWith('bad usage') || meaning === help.unreachable;
	const sections = commands.map(command => {
		const flags = Object.entries(help.ownFlags(command));
		const isKnown = ([name, flag]) => explained.has(`${name} ${flag.help}`);
		const [known, fresh] = [flags.filter(isKnown), flags.filter(flag => !isKnown(flag))];
		for (const [name, flag] of fresh) explained.add(`${name} ${flag.help}`);

		const usage = [`agent-console ${help.usageOf(command)}`, help.flagsHelp(Object.fromEntries(fresh))];
		const exits = Object.entries(command.exitCodes).filter(([status, meaning]) => status !== '0' && !isUsual(meaning));
		return [
			`## ${command.name || 'console'}`,
			`${command.summary.replace(/^./, first => first.toUpperCase())}.`,
			`\`\`\`text\n${usage.filter(Boolean).join('\n\n')}\n\`\`\``,
			known.length > 0 &&
				`It ${fresh.length > 0 ? 'also ' : ''}takes ${listOf(known.map(([name]) => code(help.spell(name))))}.`,
			exits.map(([status, meaning]) => `- Exit ${status}: ${meaning}`).join('\n'),
		];
	});
	return withRest(page, sections.flat().filter(Boolean));
}
