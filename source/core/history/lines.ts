import {inert} from '../text/inert.js';
import {maskSeeds} from '../text/secrets.js';
import {formatVersion, queryOutcomes, type TurnRecord, turnOutcomes} from './records.js';

/** Returns the value to keep, or throws. */
type Reader = (value: unknown) => unknown;

function when(isValid: (value: unknown) => boolean): Reader {
	return value => {
		if (!isValid(value)) throw new TypeError('Not a history record');
		return typeof value === 'string' ? inert(value) : value;
	};
}

const text = when(value => typeof value === 'string');
const optionalText = when(value => value === undefined || typeof value === 'string');
const count = when(value => Number.isSafeInteger(value) && Number(value) >= 0);
const time = when(value => typeof value === 'number' && !Number.isNaN(new Date(value).getTime()));
const oneOf = (words: readonly unknown[]) => when(value => words.includes(value));

/** Keeps only the named fields. */
function object(fields: Record<string, Reader>): Reader {
	return value => {
		const entries = Object.entries(fields).map(([name, read]) => [
			name,
			read((value as Record<string, unknown>)[name]),
		]);
		return Object.fromEntries(entries.filter(([, field]) => field !== undefined));
	};
}

const file = object({name: text, size: count});
const files: Reader = value => (value as unknown[]).map(file);
const from = object({
	trust: oneOf(['verified', 'claimed', 'unsigned']),
	id: optionalText,
	name: optionalText,
	address: optionalText,
});
const record = (fields: Record<string, Reader>) => object({turn: text, at: time, type: text, ...fields});

const readers: Record<TurnRecord['type'], Reader> = {
	prompt: record({text, files}),
	request: record({text, files, from}),
	sender: record({from}),
	text: record({text}),
	status: record({text}),
	warning: record({text}),
	file: record({file}),
	query: record({query: count, text}),
	answer: record({query: count, outcome: oneOf(queryOutcomes), text}),
	gap: record({text}),
	end: record({outcome: oneOf(turnOutcomes), text}),
};

export const startsTurn = ({type}: TurnRecord): boolean => type === 'prompt' || type === 'request';

/** JSON with every NKEY seed masked. */
export const toStoredJson = (value: unknown): string =>
	JSON.stringify(value, (_, field) => (typeof field === 'string' ? maskSeeds(field) : field));

export const encodeLine = ({turn, at, type, ...rest}: TurnRecord): string =>
	`${toStoredJson({v: formatVersion, turn, at, type, ...rest})}\n`;

/** A file can be edited or damaged, so a line is trusted no more than a message. Undefined for one to skip. */
export function decodeLine(line: string): TurnRecord | undefined {
	if (!line.startsWith('{')) return undefined;
	try {
		const value = JSON.parse(line);
		if (value.v !== formatVersion || typeof value.type !== 'string' || !Object.hasOwn(readers, value.type))
			return undefined;
		return readers[value.type as TurnRecord['type']](value) as TurnRecord;
	} catch {
		return undefined;
	}
}
