// The keys of a question's list of choices. Enter is in answering.ts, with every other way to send.
import {type Action, type Context, on} from './action.js';

const stepping = (by: 1 | -1): Pick<Action, 'applies' | 'run'> => ({
	applies: ({app}: Context) => app.focus.answering.choosing !== undefined,
	run: ({app}) => app.focus.answering.choosing?.moveMark(by),
});

export const choosingActions: Action[] = [
	{description: 'in a question, mark the choice below', bindings: [on('card', 'down')], hint: 'choose', ...stepping(1)},
	{description: 'in a question, mark the choice above', bindings: [on('card', 'up')], ...stepping(-1)},
	{
		description: 'stop opening the questions of this reply in place',
		bindings: [on('composer', 'escape')],
		hint: 'leave',
		applies: ({app}) => app.focus.answering.isOn,
		run: ({app}) => app.focus.answering.stop(),
	},
];
