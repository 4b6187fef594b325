const maxMarks = 8;
/** Code units of output that are enough to judge the next character. */
const contextLength = 2 * maxMarks + 4;

const tags = (code: string): string =>
	[...code].map(letter => String.fromCodePoint(0xe0000 + letter.charCodeAt(0))).join('');

// Tag characters can spell out any hidden text, so only the three real flags may use them.
const flagTags = ['gbeng', 'gbsct', 'gbwls'].map(code => tags(`${code}\x7f`));
const invisible = /[\p{Cc}\p{Cf}\p{Cs}\p{Zl}\p{Zp}\p{Default_Ignorable_Code_Point}]/u;
const suspect = new RegExp(String.raw`\r\n|${flagTags.join('|')}|(?![\n\t])${invisible.source}|\p{M}`, 'gu');

const joiningScripts = 'Arab Syrc Nkoo Mong Deva Beng Guru Gujr Orya Taml Telu Knda Mlym Sinh Mymr Khmr Tibt'.split(
	' ',
);
const joiningLetter = new RegExp(
	String.raw`(?=\p{L})[${joiningScripts.map(name => String.raw`\p{scx=${name}}`).join('')}]\p{M}*$`,
	'u',
);
const noRoomForMark = new RegExp(String.raw`(?:^|[\n\t]|[\p{M}\u200c\u200d]{${maxMarks}})$`, 'u');

/** Whether a character with no shape of its own does an honest job between these neighbours. */
function belongs(character: string, before: string, after: string): boolean {
	if (flagTags.includes(character)) return before.endsWith('🏴');
	if (character < '\u0300' || noRoomForMark.test(before)) return false;
	if (!invisible.test(character)) return true;
	if (character === '\u200c' || character === '\u200d') {
		const joinsEmoji =
			character === '\u200d' &&
			/\p{Extended_Pictographic}(?:\ufe0f|\p{Emoji_Modifier})?$/u.test(before) &&
			/^\p{Extended_Pictographic}/u.test(after);
		return joinsEmoji || joiningLetter.test(before);
	}

	if (character === '\ufe0f' && /[\d#*]$/.test(before)) return after.startsWith('\u20e3');
	if (character === '\ufe0e' || character === '\ufe0f') return /\p{Extended_Pictographic}$/u.test(before);
	if (!/\p{Variation_Selector}/u.test(character)) return false;
	return /(?=\p{L})[\p{sc=Han}\p{sc=Mongolian}]$/u.test(before);
}

function picture(character: string): string {
	const code = character.codePointAt(0) ?? 0;
	if (code < 0x20) return String.fromCharCode(0x2400 + code);
	return code === 0x7f ? '␡' : `‹U+${code.toString(16).toUpperCase().padStart(4, '0')}›`;
}

/** Judges each character by the output before it, not the input, so that a second pass changes nothing. */
function reveal(text: string, context: string): string {
	let before = context;
	let position = 0;
	return text.replace(suspect, (found: string, index: number) => {
		before = (before + text.slice(position, index)).slice(-contextLength);
		position = index + found.length;
		let shown = found;
		if (found === '\r\n') shown = '\n';
		else if (!belongs(found, before, text.slice(position, position + 2))) shown = [...found].map(picture).join('');
		before += shown;
		return shown;
	});
}

/** Makes remote text safe to print without hiding any of it: what a terminal would obey or skip becomes visible. */
export const inert = (text: string): string => reveal(text, '');

/** Like `inert`, on one line of at most `maxLength` code units. */
export function inertLine(text: string, maxLength = 200): string {
	// Only CRLF shrinks, and by half, so the rest of a huge text cannot matter.
	const line = inert(text.slice(0, 2 * maxLength + contextLength)).replace(/[\n\t]/g, ' ');
	if (line.length <= maxLength) return line;
	if (maxLength < 1) return '';
	return `${line.slice(0, maxLength - 1).replace(/[\p{Cf}\p{Cs}\p{Variation_Selector}]+$/u, '')}…`;
}

const decoration = /\x1b(?:\[[\d;:]{0,64}m|\[[0-2]?K|\[\?25[hl]|\(B)/g;
const unfinishedDecoration = /\x1b(?:\[[\d;:]{0,64}|\[\?(?:25?)?|\()?$/;

/** Drops colours, and the codes that programs send along with them. None is obeyed, so none can hide text. */
export const withoutDecoration = (text: string): string => text.replace(decoration, '');

/** The end of a chunk that cannot be shown until the next arrives, such as a CR or half of an emoji sequence. */
const undecided = /(?:\r|\u200d|(?<=[\d#*])\ufe0f|\u{e0067}[\u{e0061}-\u{e007a}]{0,4})?[\ud800-\udbff]?$/u;

/** `inert` for text that arrives in chunks, less its decoration. How it is chunked never changes the result. */
export class InertStream {
	#heldCode = '';
	#heldText = '';
	#context = '';

	push(chunk: string): string {
		const raw = this.#heldCode + chunk;
		this.#heldCode = unfinishedDecoration.exec(raw)?.[0] ?? '';
		const text = this.#heldText + withoutDecoration(raw.slice(0, raw.length - this.#heldCode.length));
		const ending = undecided.exec((this.#context + text).slice(-contextLength))?.[0] ?? '';
		const ready = Math.max(0, text.length - ending.length);
		this.#heldText = text.slice(ready);
		return this.#release(text.slice(0, ready));
	}

	end(): string {
		const rest = this.#heldText + this.#heldCode;
		this.#heldText = '';
		this.#heldCode = '';
		return this.#release(rest);
	}

	#release(text: string): string {
		const shown = reveal(text, this.#context);
		this.#context = (this.#context + shown).slice(-contextLength);
		return shown;
	}
}
