import {linkUrls} from '../text/links.js';
import {style} from '../text/style.js';
import {indent, wrap, wrapExact, wrapVerbatim} from '../text/wrap.js';
import type {Fence} from './fence.js';
import {renderInline} from './inline.js';
import {headingMarker, type Line} from './lines.js';
import {Markers} from './markers.js';
import {colourCode} from './syntax.js';
import {renderTable} from './table.js';

/** Lines that are drawn together: those of a code block or a table, or else one alone. */
type Group = [Line, ...Line[]];

function continues(previous: Line, line: Line): boolean {
	if (line.kind === 'code' || line.kind === 'closer') return 'fence' in previous;
	return line.kind === 'delimiter' || line.kind === 'row';
}

function groupsOf(lines: readonly Line[]): Group[] {
	const groups: Group[] = [];
	for (const line of lines) {
		const group = groups.at(-1);
		if (group && continues(group[0], line)) group.push(line);
		else groups.push([line]);
	}

	return groups;
}

const contentsOf = (group: Group, kind: Line['kind']): string[] =>
	group.flatMap(line => (line.kind === kind ? line.content : []));

function renderHeading(content: string, width: number): string[] {
	const depth = content.search(/[^#]/);
	const text = style.bold(renderInline(content.replace(headingMarker, '')));
	if (depth > 2) return wrap(text, width);
	return wrap(style.magenta(depth === 1 ? style.underline(text) : text), width);
}

function renderCode({info}: Fence, group: Group, width: number): string[] {
	const label = group[0].kind === 'opener' && info !== '' ? wrap(style.dim(info), width) : [];
	const code = contentsOf(group, 'code');
	if (code.length === 0) return label;
	const coloured = linkUrls(colourCode(code.join('\n'), /^[\w+#-]*/.exec(info)?.[0] ?? ''));
	return [...label, ...indent('  ', width, room => wrapExact(coloured, room))];
}

function renderText({containers, kept, content}: Line, width: number): string[] {
	const isDoneTask = containers.length > kept && containers.at(-1)?.sign !== '>' && /^\[x\] /i.test(content);
	return wrap(
		isDoneTask ? style.green(content.slice(0, 3)) + renderInline(content.slice(3)) : renderInline(content),
		width,
	);
}

function renderGroup(group: Group, width: number): string[] {
	const [line] = group;
	const last = group.at(-1) ?? line;
	if ('fence' in last) return renderCode(last.fence, group, width);
	if ('table' in last) return renderTable(last.table, contentsOf(group, 'row'), width);
	switch (line.kind) {
		case 'text':
			return renderText(line, width);
		case 'heading':
			return renderHeading(line.content, width);
		case 'rule':
			return [style.dim('─'.repeat(width))];
		default:
			return wrapVerbatim(linkUrls(line.content), width);
	}
}

/** The rows of some lines. Blank lines make one gap, which goes with the line below it, so that no text ends in one. */
export function renderLines(before: Line, lines: readonly Line[], width: number): string[] {
	const markers = new Markers(lines);
	const place = (line: Line, render: (width: number) => string[]): string[] => {
		const {first, rest} = markers.of(line);
		return indent(rest, width, render, first);
	};

	let previous = before;
	return groupsOf(lines).flatMap(group => {
		const [line] = group;
		const above = previous;
		previous = line;
		if (line.kind === 'start' || line.kind === 'blank') return [];
		const gap = above.kind === 'blank' ? place(above, () => ['']).map(row => row.trimEnd()) : [];
		const hasMarker = line.containers.length > line.kept;
		const rows = place(line, room => renderGroup(group, room));
		return [...gap, ...(rows.length === 0 && hasMarker ? place(line, () => ['']) : rows)];
	});
}
