/** `1 agent`, `2 agents`. */
export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** Joins items with ` · `, and leaves out the empty ones. */
export const dotted = (...items: readonly (string | false | undefined)[]): string => items.filter(Boolean).join(' · ');
