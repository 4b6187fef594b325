import type {Task} from '../../core/tasks/task.js';
import {Failure} from '../../library/protocol/failure.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import type {ProjectState} from '../state/project.js';

/** The task that a command was given for. */
export type Chosen = {
	readonly app: App;
	readonly project: ProjectState;
	readonly task: Task;
	readonly conversation: Conversation;
};

/** Gives the result of some work, unless the person has pressed a key meanwhile, which nothing must then redirect. */
export async function unlessMovedOn<T>(app: App, command: string, work: Promise<T>): Promise<T> {
	const {acts} = app;
	const result = await work;
	if (app.acts === acts) return result;
	throw new Failure('invalid', `You had moved on, so /${command} has stopped. Give it again.`);
}
