// The parts of the manual that are made from the program's own tables. Each replaces whatever follows a page's marker.
const marker = '<!-- The rest is made from the source by `npm run docs`. -->';

const withRest = (page, sections) => `${page.split(marker)[0]}${marker}\n\n${sections.join('\n\n')}\n`;

const keyColumns = ['Keys', 'What they do'];
const otherColumns = {Commands: ['Command', 'What it does'], 'Marks in the fleet': ['Mark', 'What it means']};

const code = text => `\`${text}\``;
const row = cells => `| ${cells.join(' | ')} |`;

function table({title, entries}) {
	const rows = entries.map(([keys, description]) => row([code(keys), description.replaceAll('$', '\\$')]));
	return [`## ${title}`, '', row(otherColumns[title] ?? keyColumns), '|---|---|', ...rows].join('\n');
}

export const withKeyTables = (page, sections) => withRest(page, sections.map(table));

/** `helpOn` gives the text of `agent-console help <topic>`. */
export const withCommands = (page, topics, helpOn) =>
	withRest(
		page,
		topics.map(topic => `## ${topic}\n\n\`\`\`text\n${helpOn(topic)}\n\`\`\``),
	);
