// The keys of a question's list of choices. Enter is in answering.ts, with every other way to send.
import {type Action, type Context, on} from './action.js';
import {hasHunksToStep} from './reviewing.js';

const isSideways = ({key}: Context): boolean => key === 'left' || key === 'right';

const stepping = (by: 1 | -1): Pick<Action, 'applies' | 'run'> => ({
	applies: context => context.app.answering.choosing !== undefined && !(isSideways(context) && hasHunksToStep(context)),
	run: ({app}) => app.answering.choosing?.moveMark(by),
});

export const choosingActions: Action[] = [
	{
		description: 'in a question, mark the next choice',
		bindings: [on('card', 'down', 'right')],
		hint: 'choose',
		...stepping(1),
	},
	{description: 'in a question, mark the previous choice', bindings: [on('card', 'up', 'left')], ...stepping(-1)},
	{
		description: 'stop opening the questions of this reply in place',
		bindings: [on('composer', 'escape')],
		hint: 'leave',
		applies: ({app}) => app.answering.isOn,
		run: ({app}) => app.answering.stop(),
	},
];
