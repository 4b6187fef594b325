import {style} from '../text/style.js';
import {widthOf} from '../text/width.js';
import type {Container, Numbering} from './containers.js';
import type {Line} from './lines.js';

const bullets = '•◦';
const quoteBar = (): string => `${style.dim('│')} `;

const openedBy = ({containers, kept}: Line): readonly Container[] => containers.slice(kept);

/** `* * * * *` is a schedule and `- - -` a rule, whatever else they could be. */
const repeatsSign = (line: Line, sign: string): boolean =>
	` ${openedBy(line).reduce((text, {marker}) => text + marker, '')}${line.content} `.includes(` ${sign} ${sign} `);

/** A hunk's header, an added line, or the start of a comment whose lines begin with stars. */
const startsLikeCode = /^(?:@@ -\d|\+|\s*\/\*+(?:\s|$))/;

/** Works out what stands for the quotes and lists of each line of a block, which depends on the lines around it. */
export class Markers {
	/** The lists that prove, by their last item here, to have numbers of their own. */
	readonly #numbered = new Set<Numbering['list']>();
	/** The lines with no blank one between them and a sign of a diff or a comment. There, `-` and `*` are no bullets. */
	readonly #inCode = new Set<Line>();

	constructor(lines: readonly Line[]) {
		let run: Line[] = [];
		let isCode = false;
		for (const line of lines) {
			if (line.kind === 'blank') [run, isCode] = [[], false];
			run.push(line);
			isCode ||= line.kind === 'text' && startsLikeCode.test(line.content);
			for (const {numbering, sign} of openedBy(line)) {
				if (numbering && !numbering.repeats) this.#numbered.add(numbering.list);
				isCode ||= sign === '+';
			}

			if (isCode) for (const each of run.splice(0)) this.#inCode.add(each);
		}
	}

	/** What goes before a line's first row, and before its others. */
	of(line: Line): {first: string; rest: string} {
		let [first, rest, depth] = ['', '', 0];
		for (const [index, container] of line.containers.entries()) {
			const marker = container.sign === '>' ? quoteBar() : this.#itemMarker(container, line, depth++);
			const margin = container.sign === '>' ? marker : ' '.repeat(widthOf(marker));
			first += index < line.kept ? margin : marker;
			rest += margin;
		}

		return {first, rest};
	}

	#itemMarker({marker, sign, numbering}: Container, line: Line, depth: number): string {
		if (numbering) {
			const countsUp = numbering.position > 0 && numbering.repeats && !this.#numbered.has(numbering.list);
			return countsUp ? marker.replace(/\d+/, String(numbering.list.first + numbering.position)) : marker;
		}

		const isBullet = sign !== '+' && !this.#inCode.has(line) && !repeatsSign(line, sign);
		return isBullet ? marker.replace(sign, bullets.charAt(depth % bullets.length)) : marker;
	}
}
