import xterm, {type IUnicodeVersionProvider} from '@xterm/headless';
import stringWidth from 'string-width';

const graphemes = new Intl.Segmenter();

/** Widths by grapheme, as modern terminals have them. Under Node, xterm's own add-on gives an emoji one cell. */
function graphemeWidths(): IUnicodeVersionProvider {
	const cells = (text: string) => Math.min(2, stringWidth(text)) as 0 | 1 | 2;
	let cluster = '';
	return {
		version: 'graphemes',
		wcwidth: code => cells(String.fromCodePoint(code)),
		charProperties(code, preceding) {
			const character = String.fromCodePoint(code);
			const joins = preceding !== 0 && code > 0x7f && [...graphemes.segment(cluster + character)].length === 1;
			cluster = joins ? cluster + character : character;
			// xterm's packing: a state that is never zero, then the width, then whether to join the cell before.
			return (1 << 3) | (cells(cluster) << 1) | Number(joins);
		},
	};
}

/** A terminal emulator, and what a person would see and hear of it. */
export function createTerminal(cols: number, rows: number) {
	const terminal = new xterm.Terminal({cols, rows, allowProposedApi: true, logLevel: 'off'});
	terminal.unicode.register(graphemeWidths());
	terminal.unicode.activeVersion = 'graphemes';
	const seen = {raw: '', title: '', bells: 0};
	terminal.onBell(() => seen.bells++);
	terminal.onTitleChange(title => {
		seen.title = title;
	});

	function lines(): string[] {
		const buffer = terminal.buffer.active;
		const line = (y: number) => buffer.getLine(buffer.baseY + y)?.translateToString(true, 0, terminal.cols) ?? '';
		return Array.from({length: terminal.rows}, (_, y) => line(y).trimEnd());
	}

	return {
		terminal,
		lines,
		screen: () => lines().join('\n'),
		raw: () => seen.raw,
		title: () => seen.title,
		bells: () => seen.bells,
		cursor: () => ({x: terminal.buffer.active.cursorX, y: terminal.buffer.active.cursorY}),
		/** A terminal shows nothing of a synchronized update until it ends. */
		isMidFrame: () => terminal.modes.synchronizedOutputMode,
		feed(data: string) {
			seen.raw += data;
			terminal.write(data);
		},
	};
}
