import type {Conversation} from '../state/conversation.js';
import type {Action, Context} from './action.js';

const needsOwnAgent = ({app: {focus, own}}: Context): string | false =>
	!own.some(each => each === focus.conversation) && 'This is for the agents of run.';

export const taskActions: Action[] = [
	{
		description: 'review what the agent has changed',
		command: 'diff',
		unavailable: needsOwnAgent,
		run: async ({app}, argument) =>
			(await import('../tasks/showing.js')).showChanges(app, app.focus.conversation as Conversation, argument),
	},
];
