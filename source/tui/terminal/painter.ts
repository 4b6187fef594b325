export type Cursor = {x: number; y: number};

const moveTo = ({x, y}: Cursor): string => `\x1b[${y + 1};${x + 1}H`;
const eraseLine = '\x1b[K';
const beginUpdate = '\x1b[?2026h\x1b[?25l';
const showCursor = '\x1b[?25h';
const endUpdate = '\x1b[?2026l';

/** Works out what to write to get from one frame to the next. Rows are addressed absolutely, so nothing scrolls. */
export class Painter {
	#lines: readonly string[] = [];
	#cursor = '';

	paint(frame: string, rows: number, cursor?: Cursor): string {
		const given = frame.split('\n');
		const lines = Array.from({length: rows}, (_, y) => given[y] ?? '');
		const changes = lines.map((line, y) => (line === this.#lines[y] ? '' : moveTo({x: 0, y}) + eraseLine + line));
		const update = changes.join('');
		const placement = cursor ? moveTo(cursor) + showCursor : '';
		if (update === '' && placement === this.#cursor) return '';
		this.#lines = lines;
		this.#cursor = placement;
		return beginUpdate + update + placement + endUpdate;
	}

	/** Makes the next paint cover every row, for when the screen may hold anything. */
	forget(): void {
		this.#lines = [];
	}
}
