// A sender's earlier conversations: finding them, replaying one, and handing one to the agent's own terminal.
import type {ListSessionsResponse, SessionInfo} from '@agentclientprotocol/sdk';
import {sha256} from '../../../library/identity/reply-digest.js';
import type {ListedConversation} from '../../../library/protocol/controls.js';
import {safeLine} from '../../text/safe.js';
import type {AgentUpdate} from '../agents/kind.js';
import {withoutOurWords} from '../content.js';
import type {Session} from '../session.js';
import type {AcpTurn} from '../turn.js';

const maxListed = 200;

/** A conversation, and the agent's session that holds it. */
export type Earlier = ListedConversation & {readonly session: string};

/** What the agent itself keeps for this folder, which includes what began in its own terminal. */
export async function agentsOwn(session: Session, folder: string): Promise<Earlier[]> {
	if (!session.info?.agentCapabilities?.sessionCapabilities?.list) return [];
	const found: SessionInfo[] = [];
	let page: ListSessionsResponse | undefined;
	do {
		page = await session.request<ListSessionsResponse>('session/list', {cwd: folder, cursor: page?.nextCursor});
		found.push(...page.sessions);
	} while (page.nextCursor && page.sessions.length > 0 && found.length < maxListed);

	return found
		.filter(each => each.cwd === folder && !session.kind.controls?.isUnused?.(each))
		.map(({sessionId, title, updatedAt}) => ({
			session: sessionId,
			name: sha256(sessionId).slice(0, 32),
			title: safeLine(withoutOurWords(title || '(no title)')),
			updated: Date.parse(updatedAt ?? '') || undefined,
		}));
}

/** Newest first. A session that both know keeps our name for it, and takes the agent's title and time. */
export function merged(ours: readonly Earlier[], theirs: readonly Earlier[]): Earlier[] {
	const bySession = new Map(ours.map(each => [each.session, each]));
	for (const each of theirs)
		bySession.set(each.session, {...each, name: bySession.get(each.session)?.name ?? each.name});
	return [...bySession.values()].sort((a, b) => (b.updated ?? 0) - (a.updated ?? 0)).slice(0, maxListed);
}

/** Sends what the agent replayed as it loaded the session, as one reply. */
export async function replay(updates: readonly AgentUpdate[], {kind}: Session, turn: AcpTurn): Promise<void> {
	let words: string[] = [];
	const endPrompt = (): void => {
		if (words.length > 0) turn.quote('prompt', withoutOurWords(words.join('\n')));
		words = [];
	};

	for (const update of updates) {
		if (update.sessionUpdate !== 'user_message_chunk') {
			endPrompt();
			turn.onUpdate(update);
			await turn.whenReady();
		} else if (update.content.type === 'text' && !kind.controls?.ownWords?.test(update.content.text)) {
			words.push(update.content.text);
		}
	}

	endPrompt();
}
