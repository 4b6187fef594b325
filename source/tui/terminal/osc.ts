export const osc = (command: string): string => `\x1b]${command}\x1b\\`;

export const windowTitle = (title: string): string => osc(`2;${title}`);

export const isWindowTitle = (sequence: string): boolean => sequence.startsWith('\x1b]2;');

/** Asks tmux to hand a sequence to the terminal outside it. */
export const throughTmux = (sequence: string): string => `\x1bPtmux;${sequence.replaceAll('\x1b', '\x1b\x1b')}\x1b\\`;
