export type Flag = {
	readonly help: string;
	/** What it takes, such as `<file>`. A flag without this is a switch. */
	readonly value?: string;
	readonly isRepeatable?: true;
	readonly short?: string;
	/** Its section of the help, if not "Options". */
	readonly heading?: string;
};

/** By camel-case name: `noHistory` is typed as `--no-history`. */
export type Flags = Readonly<Record<string, Flag>>;

type ValueOf<F> = F extends {isRepeatable: true} ? string[] : F extends {value: string} ? string : true;

/** A flag that was not given is missing. */
export type Values<F extends Flags> = {readonly [Name in keyof F]?: ValueOf<F[Name]>};

export const spell = (name: string): string => `--${name.replace(/[A-Z]/g, '-$&').toLowerCase()}`;

export const under = <const F extends Flags>(heading: string, flags: F): F =>
	Object.fromEntries(Object.entries(flags).map(([name, flag]) => [name, {...flag, heading}])) as Flags as F;
