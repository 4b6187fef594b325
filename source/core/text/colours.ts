import {withoutDecoration} from './inert.js';

/** Black and white are left out, since one of them is the background. */
const hues = [undefined, 'red', 'green', 'yellow', 'blue', 'magenta', 'cyan', undefined] as const;

type Hue = NonNullable<(typeof hues)[number]>;

/** A stretch of one line that its sender coloured. */
export type ColourRun = {readonly start: number; readonly end: number; readonly hue: Hue};

/** One setting of a style code. A colour that is given by numbers takes those with it. */
const settings = /[345]8(?:;5;\d*|;2(?:;\d*){3})|[\d:]+/g;

function hueAfter(before: Hue | undefined, codes: string): Hue | undefined {
	let hue = before;
	for (const setting of codes.match(settings) ?? ['0']) {
		const [, basic, indexed] = /^(?:[39]([0-7])|38[;:]5[;:](\d|1[0-5]))$/.exec(setting) ?? [];
		if (basic ?? indexed) hue = hues[Number(basic ?? indexed) % 8];
		else if (/^(?:0+$|3[89])/.test(setting)) hue = undefined;
	}

	return hue;
}

/**
 * For each line of a program's output, the colours that its codes ask for. `shown` is that output without the codes,
 * made inert. A line in which that changed anything else stays plain.
 */
export function coloursOf(raw: string, shown: string): ColourRun[][] {
	const shownLines = shown.split('\n');
	let hue: Hue | undefined;
	return raw.split(/\r?\n/).map((line, number) => {
		const runs: ColourRun[] = [];
		let text = '';
		for (const [index, piece] of line.split(/\x1b\[([\d;:]{0,64})m/).entries()) {
			if (index % 2 === 1) hue = hueAfter(hue, piece);
			else if (piece) {
				const start = text.length;
				text += withoutDecoration(piece);
				if (hue) runs.push({start, end: text.length, hue});
			}
		}

		return shownLines[number]?.startsWith(text) ? runs : [];
	});
}
