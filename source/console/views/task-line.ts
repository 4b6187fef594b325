import {kindOf} from '../../core/coding-agents/agents/known.js';
import type {Task} from '../../core/tasks/task.js';
import {safeLine} from '../../core/text/safe.js';
import {firstFitting, spread} from '../../tui/border.js';
import {style} from '../../tui/text/style.js';
import {shorten, truncate, widthOf} from '../../tui/text/width.js';
import {linesText} from '../review/document.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import type {FleetRow} from '../state/fleet-row.js';
import {newsOf} from './news.js';
import {costText} from './status-line.js';

/** The least that a title keeps, before the cost and then the lines give way to it. */
const titleWidth = 22;

/** What a chat pane is called. A task's title is a sentence, so it loses its end and not its middle. */
export function chatTitle({project}: App, {address, title}: Conversation, width: number): string {
	const task = project?.tasks.all.get(address);
	return task ? truncate(taskLabel(task), width) : shorten(title, width);
}

/** The agent comes first, since rivals have the same title. */
const taskLabel = ({command, title}: Task): string => `${safeLine(kindOf(command).name, 20)}: ${safeLine(title)}`;

function stateOf({project}: App, {address, conversation}: FleetRow): string {
	const work = project?.tasks.workOn(address);
	if (work) return style.cyan(work);
	return project?.tasks.problems.has(address) ? style.red('cannot start') : conversation ? newsOf(conversation) : '';
}

/** A task's row in the fleet pane, after its mark: its title, its state, the lines that it changed and its cost. */
export function taskLine(app: App, row: FleetRow, task: Task, width: number): string {
	const label = taskLabel(task);
	const facts = [
		stateOf(app, row),
		task.lines && linesText(task.lines),
		task.cost && style.dim(costText(task.cost)),
	].filter(Boolean);
	const options = facts.map((_, dropped) => facts.slice(0, facts.length - dropped).join(' '));
	return spread(label, firstFitting(options, width - 1 - Math.min(titleWidth, widthOf(label))), width);
}
