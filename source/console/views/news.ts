import {style} from '../../tui/text/style.js';
import type {Conversation} from '../state/conversation.js';

/** What a conversation that lacks the focus has for the person, in a word. */
export function newsOf({cards, isBusy, cannotStart, hasFailed, isUnread}: Conversation): string {
	if (cards.length > 0) return style.bold(style.yellow('waiting'));
	if (isBusy) return style.cyan('working');
	if (cannotStart) return style.red('cannot start');
	if (hasFailed) return style.red('failed');
	return isUnread ? style.bold('replied') : '';
}
