import {hasConversations} from '../../library/caller/prompt.js';
import {type Action, type Context, needsAgent, needsRest, on, writing} from './action.js';

function needsOurConversations({app}: Context): string | false {
	const agent = app.focus.row?.agent;
	return agent !== undefined && !hasConversations(agent) && 'This agent decides for itself what it remembers.';
}

function toNextAgent({app: {focus, own}}: Context): void {
	const next = (focus.conversation && own[own.indexOf(focus.conversation) + 1]) ?? own[0];
	if (next) focus.open(next);
}

export const conversationActions: Action[] = [
	{
		description: 'go to the next of the agents that run started',
		bindings: [on(writing, 'tab')],
		hint: 'next agent',
		applies: ({app}) => app.own.length > 1,
		run: toNextAgent,
	},
	{
		description: 'start a new conversation, in which the agent remembers nothing',
		command: 'new',
		unavailable: context => needsAgent(context) || needsOurConversations(context) || needsRest(context),
		run({app: {focus, notices}}) {
			focus.conversation?.startAnew();
			focus.pane = 'composer';
			notices.say('Your next prompt starts a new conversation.');
		},
	},
];
