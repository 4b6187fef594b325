import {safeLine} from '../../core/text/safe.js';
import {describeSize} from '../../library/protocol/sizes.js';
import type {Editor} from '../../tui/editor/editor.js';
import {style} from '../../tui/text/style.js';
import {widthOf} from '../../tui/text/width.js';
import type {App} from '../state/app.js';

const shownQueued = 3;

/** Some rows, and where the terminal's cursor belongs in them. */
export type Panel = {readonly rows: readonly string[]; readonly cursor?: {readonly x: number; readonly y: number}};

/** An editor behind a prompt sign, under some other rows. */
export function inputPanel(
	above: readonly string[],
	sign: string,
	editor: Editor,
	width: number,
	maxRows: number,
): Required<Panel> {
	const indent = widthOf(sign);
	const {rows, cursor} = editor.layout(Math.max(2, width - indent), maxRows);
	return {
		rows: [...above, ...rows.map((row, line) => (line === 0 ? sign : ' '.repeat(indent)) + row)],
		cursor: {x: indent + cursor.x, y: above.length + cursor.y},
	};
}

function trayOf({focus: {thread, conversation}}: App): string[] {
	const queue = conversation?.queue ?? [];
	const files = thread?.draft.files.map(({name, size}) => `${safeLine(name)} (${describeSize(size)})`) ?? [];
	return [
		...(queue.length > shownQueued ? [style.dim(`${queue.length - shownQueued} more queued`)] : []),
		...queue.slice(-shownQueued).map(({text}) => `${style.yellow('queued')} ${safeLine(text)}`),
		...(files.length > 0
			? [style.cyan(`▤ ${files.length > 1 ? `${files.length} files: ` : ''}${files.join(', ')}`)]
			: []),
	];
}

function placeholderOf({focus}: App): string {
	if (focus.thread?.draft.sending && !focus.card) return 'sending…';
	if (focus.pane !== 'composer') return '';
	if (focus.card) return 'your answer, exactly as typed';
	if (!focus.requestThread?.request.isWaiting) return '';
	return focus.requestThread.asksForDecision ? 'yes or no, or /approve /reject' : 'your reply, or /ask /say /decline';
}

export function composerOf(app: App, width: number, maxRows: number): Panel | undefined {
	const {card, draft} = app.focus;
	if (!draft) return undefined;
	const sign = card ? style.bold(style.yellow('answer> ')) : '> ';
	const {rows, cursor} = inputPanel(card ? [] : trayOf(app), sign, draft, width, maxRows);
	return {rows: draft.isEmpty ? rows.with(-1, sign + style.dim(placeholderOf(app))) : rows, cursor};
}
