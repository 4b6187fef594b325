import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {ConversationState, ModeLevel, OptionValue} from '../../library/protocol/controls.js';
import {firstFitting} from '../../tui/border.js';
import {type Paint, style} from '../../tui/text/style.js';
import {shorten} from '../../tui/text/width.js';
import {type AgentControls, currentOf} from '../state/agent-controls.js';

const maxWordLength = 28;
/** From this share of the context on, the agent will soon have to compact it. */
const fullContext = 0.8;

const loud =
	(paint: Paint, glyph: string): Paint =>
	text =>
		style.inverse(paint(` ${glyph} ${text} `));

/** A mode that does not ask stands out, with or without colour. */
const modePaint: Record<ModeLevel, Paint> = {
	plan: text => style.bold(style.cyan(text)),
	asks: text => text,
	edits: loud(style.yellow, '»'),
	sandboxed: loud(style.yellow, '»'),
	unguarded: loud(style.red, '!'),
};

const word = (text: string): string => shorten(safeLine(text), maxWordLength);

/** A model that is only called the default says which it is at the start of its description. */
function modelName({value, name, description = ''}: OptionValue): string {
	const [which = ''] = description.split(' · ');
	return value === 'default' && which !== '' && which.length <= maxWordLength ? which : name;
}

function contextText({used, size}: NonNullable<ConversationState['context']>): string | false {
	const paint = used >= fullContext * size ? style.yellow : style.dim;
	return size > 0 && paint(`context ${Math.round((100 * used) / size)}%`);
}

export const costText = ({amount, currency}: NonNullable<ConversationState['cost']>): string =>
	currency === 'USD' ? `$${amount.toFixed(2)}` : `${amount.toFixed(2)} ${word(currency)}`;

/** The mode, model, effort, branch, context and cost, or as many as fit. Unless it says "starting", the agent has confirmed them. */
export function statusLine(controls: AgentControls, width: number): string {
	const {state, pending, isStarting} = controls;
	const [mode, model, effort] = ['mode', 'model', 'effort'].map(id => {
		const option = controls.option(id);
		if (option) return currentOf(option);
		return isStarting ? state.expected?.[id] : undefined;
	});
	const items = {
		starting: isStarting && style.dim('starting…'),
		mode: mode && modePaint[mode.level ?? (isStarting ? 'asks' : 'unguarded')](word(mode.name)),
		pending: pending && style.yellow(`setting ${word(pending.id)}…`),
		model: model && style.dim(word(modelName(model))),
		effort: effort && style.dim(`effort ${word(effort.name).toLowerCase()}`),
		branch: state.branch && style.dim(word(state.branch)),
		context: state.context && contextText(state.context),
		cost: state.cost && style.dim(costText(state.cost)),
	};
	const leastNeeded = ['branch', 'effort', 'cost', 'context', 'model'];
	const candidates = [0, 1, 2, 3, 4, 5].map(dropped => {
		const kept = Object.entries(items).filter(([name]) => !leastNeeded.slice(0, dropped).includes(name));
		return dotted(...kept.map(([, text]) => text || undefined));
	});
	const line = firstFitting(candidates, width - 5);
	return line && ` ${line} `;
}
