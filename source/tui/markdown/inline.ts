import type {MarkedToken, Token, Tokens} from 'marked';
import {plain, style} from '../text/style.js';
import {glue} from './lead.js';
import {known} from './parse.js';

export const literal = (text: string): string => text.replaceAll(glue, '');

const entities = new Map(
	Object.entries({amp: '&', lt: '<', gt: '>', quot: '"', apos: "'", nbsp: '\xa0', copy: '©', mdash: '—', ndash: '–'}),
);

const decode = (text: string): string =>
	literal(text.replace(/&([a-z]{2,5});/g, (entity, name: string) => entities.get(name) ?? entity));

/** The target is always spelled out, since a label can claim to lead anywhere. */
function link(label: string, {href, title}: Tokens.Link | Tokens.Image): string {
	const target = literal(href);
	const shown = style.underline(style.blue(target)) + (title ? ` "${decode(title)}"` : '');
	return label === '' || plain(label) === target ? shown : `${label} (${shown})`;
}

function renderToken(token: MarkedToken): string {
	switch (token.type) {
		case 'strong':
			return style.bold(renderInline(token.tokens));
		case 'em':
			return style.italic(renderInline(token.tokens));
		case 'del':
			return style.strike(renderInline(token.tokens));
		case 'codespan':
			return style.cyan(literal(token.text));
		case 'link':
			return link(renderInline(token.tokens), token);
		case 'image':
			return link(`${style.dim('image:')} ${decode(token.text)}`.trimEnd(), token);
		case 'checkbox':
			return token.checked ? `${style.green('[✓]')} ` : '[ ] ';
		case 'br':
			return '\n';
		case 'escape':
			return literal(token.text);
		case 'text':
			return token.tokens ? renderInline(token.tokens) : decode(token.text);
		default:
			return literal(token.raw);
	}
}

/** Styled text, not yet wrapped. */
export const renderInline = (tokens: readonly Token[]): string => known(tokens).map(renderToken).join('');
