type Mode = {on: string; off: string};

/** Presses and the wheel, reported in the SGR format. */
export const mouseMode: Mode = {on: '\x1b[?1000h\x1b[?1006h', off: '\x1b[?1006l\x1b[?1000l'};

const modes = {
	savedTitle: {on: '\x1b[22;0t', off: '\x1b[23;0t'},
	alternateScreen: {on: '\x1b[?1049h', off: '\x1b[?1049l'},
	hiddenCursor: {on: '\x1b[?25l', off: '\x1b[?25h'},
	// Where the terminal thinks a character wider than we do, the row must not spill into the next.
	noWrapping: {on: '\x1b[?7l', off: '\x1b[?7h'},
	bracketedPaste: {on: '\x1b[?2004h', off: '\x1b[?2004l'},
	// Each screen has its own keyboard flags, so these come after the switch.
	kittyKeyboard: {on: '\x1b[>1u', off: '\x1b[<u'},
	// An uncaptured wheel would otherwise send arrow keys. Terminals differ in their default, so it is saved.
	noAlternateScroll: {on: '\x1b[?1007s\x1b[?1007l', off: '\x1b[?1007r'},
} satisfies Record<string, Mode>;

const inUse = (mouse: boolean): Mode[] => [...Object.values(modes), ...(mouse ? [mouseMode] : [])];

export const enterModes = (mouse: boolean): string => inUse(mouse).reduce((all, mode) => all + mode.on, '');

export const leaveModes = (mouse: boolean): string => inUse(mouse).reduceRight((all, mode) => all + mode.off, '');
