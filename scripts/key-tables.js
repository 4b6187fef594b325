const marker = '<!-- The rest is made from the actions table by `npm run docs`. -->';

const keyColumns = ['Keys', 'What they do'];
const otherColumns = {Commands: ['Command', 'What it does'], 'Marks in the fleet': ['Mark', 'What it means']};

const code = text => `\`${text}\``;
const row = cells => `| ${cells.join(' | ')} |`;

function table({title, entries}) {
	const rows = entries.map(([keys, description]) => row([code(keys), description.replaceAll('$', '\\$')]));
	return [`## ${title}`, '', row(otherColumns[title] ?? keyColumns), '|---|---|', ...rows].join('\n');
}

/** A page of the manual, with the help's sections in place of whatever follows its marker. */
export const withKeyTables = (page, sections) =>
	`${page.split(marker)[0]}${marker}\n\n${sections.map(table).join('\n\n')}\n`;
