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

/** Works out what stands for the quotes and lists of each line of a block, which depends on the lines around it. */
export class Markers {
	/** The lists that prove, by their last item here, to have numbers of their own. */
	readonly #numbered = new Set<Numbering['list']>();
	/** The lines with no blank one between them and a `+` item. There, `-` means "removed". */
	readonly #inDiff = new Set<Line>();

	constructor(lines: readonly Line[]) {
		let run: Line[] = [];
		let hasPlus = false;
		for (const line of lines) {
			if (line.kind === 'blank') [run, hasPlus] = [[], false];
			run.push(line);
			for (const {numbering, sign} of openedBy(line)) {
				if (numbering && !numbering.repeats) this.#numbered.add(numbering.list);
				hasPlus ||= sign === '+';
			}

			if (hasPlus) for (const each of run.splice(0)) this.#inDiff.add(each);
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

		const isBullet = sign !== '+' && !this.#inDiff.has(line) && !repeatsSign(line, sign);
		return isBullet ? marker.replace(sign, bullets.charAt(depth % bullets.length)) : marker;
	}
}
