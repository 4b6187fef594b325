import {safeLine} from '../../core/text/safe.js';
import {describeSize} from '../../library/protocol/sizes.js';
import type {Editor} from '../../tui/editor/editor.js';
import {style} from '../../tui/text/style.js';
import {widthOf} from '../../tui/text/width.js';
import {wrap} from '../../tui/text/wrap.js';
import type {App} from '../state/app.js';
import type {Card} from '../state/card.js';

const shownQueued = 3;
/** The composer may take this many rows in a terminal of about 30. */
const roomyRows = 9;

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
		...queue
			.slice(-shownQueued)
			.map(({text, isSteer}) => `${style.yellow(isSteer ? 'joining' : 'queued')} ${safeLine(text)}`),
		...(files.length > 0
			? [style.cyan(`▤ ${files.length > 1 ? `${files.length} files: ` : ''}${files.join(', ')}`)]
			: []),
	];
}

/** In a short terminal they share a row if they can, since each row hides a line of what is asked. */
function choiceRows({choices, marked}: Card, isLive: boolean, width: number, most: number): string[] {
	const labels = choices.map(choice => {
		const label = safeLine(choice.label, 1000);
		if (!isLive) return style.dim(`  ${label}`);
		return choice === marked ? style.bold(style.yellow(`❯ ${label}`)) : `  ${label}`;
	});
	const together = labels.join('  ');
	if (labels.length > 0 && most < roomyRows && widthOf(together) <= width) return [together];
	const top = Math.max(0, (marked ? choices.indexOf(marked) : 0) - most + 1);
	return labels.slice(top, top + most).flatMap(label => wrap(label, width));
}

function placeholderOf({focus, answering}: App): string {
	const {choosing, isOn} = answering;
	if (choosing) return choosing.question.query.isPermission ? 'or type what to do instead' : 'or type your own answer';
	if (isOn && !focus.card) return 'the next question opens here · type to leave';
	if (focus.thread?.draft.sending && !focus.card) return 'sending…';
	if (focus.pane !== 'composer') return '';
	if (focus.card) return 'your answer, exactly as typed';
	if (!focus.requestThread?.request.isWaiting) return '';
	const {desk} = focus.requestThread.request;
	if (desk) return `your reply, or ${desk.isOurs ? '/pass' : '/take'} /ask /say /decline`;
	return focus.requestThread.asksForDecision ? 'yes or no, or /approve /reject' : 'your reply, or /ask /say /decline';
}

export function composerOf(app: App, width: number, maxRows: number): Panel | undefined {
	const {answering} = app;
	const {card, draft} = app.focus;
	if (!draft) return undefined;
	const sign = card || answering.isOn ? style.bold(style.yellow(card ? 'answer> ' : 'answering> ')) : '> ';
	const above = card ? choiceRows(card, card === answering.choosing, width, maxRows) : trayOf(app);
	const {rows, cursor} = inputPanel(above, sign, draft, width, maxRows);
	return {rows: draft.isEmpty ? rows.with(-1, sign + style.dim(placeholderOf(app))) : rows, cursor};
}
