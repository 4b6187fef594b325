import {style} from '../../tui/text/style.js';
import type {App} from '../state/app.js';
import {PendingTarget} from '../state/pending-target.js';

const step = (task: string, line: string): string => `${task}:\n  ${style.bold(`agent-console ${line}`)}`;

const withoutBus = [
	step('To work with Claude Code, Codex, Gemini CLI or OpenCode', 'run'),
	step('To look around with scripted agents', 'demo'),
].join('\n\n');

const connecting = `${step('To connect to a bus of your own', '--server <url>')}\n  ${style.bold('agent-console help connection')}`;

const unconnectedText = ({status}: App['bus']): string =>
	status === 'connecting'
		? 'Connecting…'
		: `There is no connection, so nothing is known of the fleet.\n\n${withoutBus}\n\n${connecting}`;

/** Why no row is listed. */
export function emptyFleetText({bus, fleet, notices}: App): string {
	if (fleet.size > 0)
		return `${fleet.showsOnlyNeedy ? 'Nobody here needs you' : 'No agent matches'}. Esc lists them all.`;
	if (!bus.isUp) return unconnectedText(bus);
	if (notices.has('denied')) return 'This user is not permitted to see the fleet, so there may well be agents.';
	if (!bus.isDiscovered) return 'Looking for agents…';
	return `No agents answered on this server and account. One that starts appears here by itself.\n\n${withoutBus}`;
}

/** What the chat pane says when it has no turns and no agent to show. */
export function emptyChatText(app: App): string {
	const {thread, pane} = app.focus;
	if (!thread) return pane === 'inbox' ? 'Enter opens a request.' : emptyFleetText(app);
	if (thread instanceof PendingTarget) {
		if (!app.bus.isUp) return unconnectedText(app.bus);
		if (thread.matches > 1) return `${thread.matches} agents match this target. Esc shows the fleet, to pick one.`;
		return app.bus.isDiscovered
			? 'No agent matches this target yet. It opens when one does.\n\nIf you meant a command, see: agent-console --help'
			: 'Looking for this agent…';
	}

	return thread === app.broadcast
		? 'Write one prompt for all the marked agents. You confirm it before it goes.'
		: style.dim('No messages yet.');
}
