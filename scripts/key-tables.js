const marker = '<!-- The rest is made from the actions table by `npm run docs`. -->';

const code = text => `\`${text}\``;

function table({title, entries}) {
	const rows = entries.map(([keys, description]) => `| ${code(keys)} | ${description.replaceAll('$', '\\$')} |`);
	return [`### ${title}`, '', '| | |', '|---|---|', ...rows].join('\n');
}

/** A page of the manual, with the help's sections in place of whatever follows its marker. */
export const withKeyTables = (page, sections) =>
	`${page.split(marker)[0]}${marker}\n\n${sections.map(table).join('\n\n')}\n`;
