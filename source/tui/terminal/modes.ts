type Mode = {on: string; off: string};

/** Has the terminal report mouse presses and the wheel, in the SGR format. */
export const mouseMode: Mode = {on: '\x1b[?1000h\x1b[?1006h', off: '\x1b[?1006l\x1b[?1000l'};

const modes = {
	savedTitle: {on: '\x1b[22;0t', off: '\x1b[23;0t'},
	alternateScreen: {on: '\x1b[?1049h', off: '\x1b[?1049l'},
	hiddenCursor: {on: '\x1b[?25l', off: '\x1b[?25h'},
	// Where the terminal thinks a character wider than we do, the row must not spill into the next.
	noWrapping: {on: '\x1b[?7l', off: '\x1b[?7h'},
	bracketedPaste: {on: '\x1b[?2004h', off: '\x1b[?2004l'},
	// Each screen has its own keyboard flags, so these come after the switch. They ask for chords that can be told apart,
	// and for each one's key in the US layout.
	kittyKeyboard: {on: '\x1b[>5u', off: '\x1b[<u'},
	// xterm and tmux tell Shift+Enter from Enter only when asked in this way.
	modifyOtherKeys: {on: '\x1b[>4;1m', off: '\x1b[>4m'},
} satisfies Record<string, Mode>;

/** How a terminal reports that the wheel does not send arrow keys on the alternate screen. */
export const alternateScrollIsOff = '\x1b[?1007;2$y';

/**
 * An uncaptured wheel would otherwise send arrow keys. Some terminals can save this mode, and some can say how it is
 * set. Those that do neither have it on.
 */
const noAlternateScroll = (wasOn: boolean): Mode => ({
	on: '\x1b[?1007$p\x1b[?1007s\x1b[?1007l',
	off: `${wasOn ? '\x1b[?1007h' : ''}\x1b[?1007r`,
});

export type TerminalSettings = {mouse: boolean; hadAlternateScroll: boolean};

const inUse = ({mouse, hadAlternateScroll}: TerminalSettings): Mode[] => [
	...Object.values(modes),
	noAlternateScroll(hadAlternateScroll),
	...(mouse ? [mouseMode] : []),
];

export const enterModes = (settings: TerminalSettings): string =>
	inUse(settings).reduce((all, mode) => all + mode.on, '');

export const leaveModes = (settings: TerminalSettings): string =>
	inUse(settings).reduceRight((all, mode) => all + mode.off, '');
