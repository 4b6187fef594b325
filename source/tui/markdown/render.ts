import type {MarkedToken, Tokens} from 'marked';
import {style} from '../text/style.js';
import {indent, wrap, wrapExact, wrapVerbatim} from '../text/wrap.js';
import {literal, renderInline} from './inline.js';
import {known} from './parse.js';
import {colourCode} from './syntax.js';
import {renderTable} from './table.js';

const bullets = '•◦';

// Gaps in a list follow the blank lines as written. Were a list loose or tight as a whole, one late blank
// line would move every row above it.
const endsInBlankLine = (raw: string): boolean => raw.slice(raw.trimEnd().length).split('\n').length > 2;

function renderHeading({depth, tokens}: Tokens.Heading, width: number): string[] {
	const text = style.bold(renderInline(tokens));
	if (depth > 2) return wrap(text, width);
	return wrap(style.magenta(depth === 1 ? style.underline(text) : text), width);
}

function renderCode({lang = '', text}: Tokens.Code, width: number): string[] {
	const label = wrap(style.dim(literal(lang) || 'code'), width);
	const code = literal(text).trimEnd();
	if (code === '') return label;
	const coloured = colourCode(code, /^[\w+#-]*/.exec(lang)?.[0] ?? '');
	return [...label, ...indent('  ', width, room => wrapExact(coloured, room))];
}

function renderItem(item: Tokens.ListItem, width: number, depth: number): string[] {
	const rows: string[] = [];
	let checkbox = '';
	let written = '';
	for (const token of known(item.tokens)) {
		if (token.type === 'checkbox') checkbox = renderInline([token]);
		else if (token.type === 'space') written += token.raw;
		else {
			if (rows.length > 0 && endsInBlankLine(written)) rows.push('');
			const isText = token.type === 'text';
			rows.push(...(isText ? wrap(checkbox + renderInline([token]), width) : renderToken(token, width, depth)));
			checkbox = '';
			written = token.raw;
		}
	}

	return rows.length > 0 ? rows : [''];
}

function renderList({items, ordered, start}: Tokens.List, width: number, depth: number): string[] {
	return items.flatMap((item, index) => {
		const marker = ordered ? `${Number(start) + index}. ` : `${bullets[depth % bullets.length]} `;
		const rows = indent(' '.repeat(marker.length), width, room => renderItem(item, room, depth + 1), marker);
		return endsInBlankLine(items[index - 1]?.raw ?? '') ? ['', ...rows] : rows;
	});
}

function renderToken(token: MarkedToken, width: number, depth: number): string[] {
	switch (token.type) {
		case 'paragraph':
			return wrap(renderInline(token.tokens), width);
		case 'heading':
			return renderHeading(token, width);
		case 'code':
			return renderCode(token, width);
		case 'list':
			return renderList(token, width, depth);
		case 'blockquote':
			return indent(`${style.dim('│')} `, width, room => renderTokens(known(token.tokens), room, depth));
		case 'table':
			return renderTable(token, width);
		case 'hr':
			return [style.dim('─'.repeat(width))];
		case 'def':
			// Shown, because a line such as `[warning]: unsafe` would otherwise vanish.
			return wrap(style.dim(literal(token.raw.trim())), width);
		case 'text':
			return wrap(renderInline([token]), width);
		default:
			return wrapVerbatim(literal(token.raw.trimEnd()), width);
	}
}

/** Renders block tokens with one blank row between them. `depth` counts the lists around them. */
export function renderTokens(tokens: readonly MarkedToken[], width: number, depth = 0): string[] {
	const shown = tokens.filter(token => token.type !== 'space');
	return shown.flatMap((token, index) => {
		const rows = renderToken(token, width, depth);
		const followsClosely = index === 0 || (token.type === 'def' && shown[index - 1]?.type === 'def');
		return followsClosely ? rows : ['', ...rows];
	});
}
