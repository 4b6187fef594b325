import {clearScreenDown, moveCursor} from 'node:readline';
import {whatWasMissed} from '../../../core/inbox/contents.js';
import type {InboxRequest} from '../../../core/inbox/request.js';
import {decisionIn} from '../../../core/text/decision-words.js';
import type {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import {style} from '../../../tui/text/style.js';
import {wrap} from '../../../tui/text/wrap.js';
import {Keyboard} from '../prompt/keyboard.js';
import {idOf, terminalRows} from './showing.js';

/**
 * Shows a request a screen at a time, and gives whether the person approves it. As in the console, the first approval
 * of something that was not all on screen is held up. `$PAGER` will not do, since it does not say what it has shown.
 */
export async function showAndAsk(request: InboxRequest, trusted: TrustedKeys, hasNote: boolean): Promise<boolean> {
	const {stderr} = process;
	const columns = stderr.columns || 80;
	const {rows, binaryFiles} = terminalRows(request, trusted, columns);
	const question = `Approve ${idOf(request)}${hasNote ? ', with your note' : ''}? (yes/no) `;
	const rowsFor = (text: string): number => Math.floor(text.length / columns) + 1;
	const labelAt = (shown: number): string =>
		shown < rows.length ? `${shown}/${rows.length} rows, Enter for more. ${question}` : question;
	const over = new AbortController();
	request.log.read(() => request.isWaiting || over.abort());
	const keyboard = Keyboard.open(false);
	let warning: string[] = [];
	let hasWarned = false;
	for (let shown = 0; ; ) {
		const footer = ['', ...warning];
		const room = (stderr.rows || 24) - footer.length - rowsFor(labelAt(rows.length - 1));
		const page = rows.slice(shown, shown + Math.max(1, room));
		await new Promise(resolve => stderr.write(`${[...page, ...footer].join('\n')}\n`, resolve));
		// What was typed before the request was on screen is no answer to it.
		if (shown === 0) await keyboard?.discard();
		shown += page.length;

		const [label, unseen] = [labelAt(shown), rows.length - shown];
		const answer = await keyboard?.readLine(label, over.signal, {takesBlank: unseen > 0});
		if (answer === undefined) return false;
		const wantsMore = answer.trim() === '';
		if (!wantsMore && decisionIn(answer) !== 'approve') return false;
		if (!wantsMore && (hasWarned || unseen + binaryFiles === 0)) return true;

		hasWarned ||= !wantsMore;
		const heldUp = `Not signed yet: ${whatWasMissed(unseen, 'row', binaryFiles)}. Approve again to sign.`;
		warning = wantsMore ? [] : wrap(style.red(heldUp), columns);
		// The next page takes the place of the question, so that the request reads as one text.
		moveCursor(stderr, 0, -(footer.length + rowsFor(label + answer)));
		clearScreenDown(stderr);
	}
}
