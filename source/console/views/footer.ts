import {basename} from 'node:path';
import {safeLine} from '../../core/text/safe.js';
import {selectedRow, spread} from '../../tui/border.js';
import {style} from '../../tui/text/style.js';
import {fit, widthOf} from '../../tui/text/width.js';
import {wrap} from '../../tui/text/wrap.js';
import {suggestions} from '../actions/palette.js';
import type {Hint, Router} from '../actions/router.js';
import type {App} from '../state/app.js';
import type {Mention} from '../state/mention.js';
import type {Choice} from '../state/overlay.js';
import {inputPanel, type Panel} from './composer.js';

const maxMenuRows = 8;

/** Those in the middle give way when room is short, since the last ones lead to all the rest. */
function hintRow(hints: readonly Hint[], width: number): string {
	const shown = hints.map(({key, label}) => `${style.bold(key)} ${style.dim(label)}`);
	while (shown.length > 1 && widthOf(shown.join('   ')) >= width) shown.splice(Math.max(0, shown.length - 4), 1);
	return ` ${shown.join('   ')}`;
}

function menuRows(choices: readonly Choice[], index: number, width: number, height: number): string[] {
	const top = Math.max(0, index - height + 1);
	const shown = choices.slice(top, top + height);
	const column = Math.min(Math.floor(width / 2), Math.max(18, ...shown.map(({label}) => widthOf(label))) + 2);
	return shown.map(({label, detail = '', isDimmed}, line) => {
		const row = ` ${fit(isDimmed ? style.dim(label) : label, column)}${style.dim(detail)}`;
		if (top + line !== index) return row;
		return selectedRow(spread(row, choices.length > height ? `${index + 1}/${choices.length} ` : '', width), width);
	});
}

const paragraph = (text: string, width: number): string[] => wrap(text, width - 2).map(row => ` ${row}`);

function fileRows(mention: Mention, width: number, height: number): string[] {
	const {paths} = mention;
	if (!paths?.length) return [style.dim(paths ? ' No file matches.' : ' Listing files…')];
	const choices = paths.map(path => ({
		label: safeLine(basename(path)),
		detail: safeLine(path.slice(0, path.lastIndexOf('/') + 1)),
	}));
	return menuRows(choices, mention.index, width, height);
}

function overlayPanel(app: App, router: Router, width: number, height: number): Panel {
	const {overlay} = app.focus;
	const menuHeight = Math.max(0, Math.min(maxMenuRows, height - 2));
	switch (overlay?.type) {
		case 'confirm':
			return {rows: paragraph(style.bold(style.yellow(overlay.question)), width)};
		case 'picker': {
			const menu = menuRows(overlay.choices, overlay.index, width, menuHeight);
			const title = ` ${style.bold(overlay.title)}`;
			if (!overlay.editor) return {rows: [title, ...menu]};
			return inputPanel(
				menu.length > 0 ? menu : [style.dim(' Nothing matches.')],
				`${title}> `,
				overlay.editor,
				width - 1,
				1,
			);
		}

		case 'field':
			return inputPanel(
				[],
				` ${style.bold(overlay.label)} ${overlay.sigil ?? '/'}`,
				overlay.editor,
				width - 1,
				overlay.sigil ? 5 : 1,
			);
		case 'no question': {
			const text = 'No question or request needs you, so what you type here is not sent.';
			return inputPanel(paragraph(style.bold(style.yellow(text)), width), ' not sent> ', overlay.editor, width - 1, 1);
		}

		case 'palette': {
			const menu =
				overlay.completions.length > 0
					? paragraph(overlay.completions.slice(0, 200).join('  '), width).slice(0, menuHeight)
					: menuRows(suggestions(router.context, overlay), overlay.index, width, menuHeight);
			return inputPanel(menu, ` ${style.bold(overlay.sigil)}`, overlay.editor, width - 1, 3);
		}

		default:
			return {rows: app.project?.mention.isOpen ? fileRows(app.project.mention, width, menuHeight) : []};
	}
}

/** The bottom of the screen: an open menu or field, and then a notice or the keys that work now. */
export function footerOf(app: App, router: Router, width: number, maxHeight: number): Panel {
	const {rows, cursor} = overlayPanel(app, router, width, maxHeight);
	const notice = app.notices.current;
	const last = notice
		? paragraph((notice.isError ? style.red : style.bold)(notice.text), width)
		: [hintRow(router.hints, width)];
	return {rows: [...rows, ...last].slice(0, maxHeight), cursor: cursor && cursor.y < maxHeight ? cursor : undefined};
}
