/** `1 agent`, `2 agents`. */
export const count = (number: number, noun: string): string => `${number} ${noun}${number === 1 ? '' : 's'}`;

/** Joins the items that are there, as status lines do. */
export const dotted = (...items: readonly (string | false | undefined)[]): string => items.filter(Boolean).join(' · ');
