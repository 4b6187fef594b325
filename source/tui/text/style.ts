import {closerOf, sgr} from './sgr.js';

export {plain} from './sgr.js';

export type Paint = (text: string) => string;

function attribute(code: number): Paint {
	const open = sgr(code);
	const close = sgr(closerOf(code));
	// An inner style with the same closer would end this one early, so reopen after it.
	return text => (text === '' ? '' : open + text.replaceAll(close, close + open) + close);
}

function colour(code: number): Paint {
	const paint = attribute(code);
	return text => (process.env.NO_COLOR ? text : paint(text));
}

/** Only the terminal's own palette, without white, black or backgrounds, so that any theme stays readable. */
export const style = {
	bold: attribute(1),
	dim: attribute(2),
	italic: attribute(3),
	underline: attribute(4),
	inverse: attribute(7),
	strike: attribute(9),
	red: colour(31),
	green: colour(32),
	yellow: colour(33),
	blue: colour(34),
	magenta: colour(35),
	cyan: colour(36),
} as const;
