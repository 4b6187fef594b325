// How a call stands at its host. It is state and not an event, so any one copy makes up for all that were lost.
import {type JsonObject, parseObject, toBytes} from './json.js';

const maxListed = 100;

export type CallStanding = {
	/** Every question with a lower number than this is over, unless `open` has it. */
	readonly asked: number;
	readonly open: readonly number[];
	/** Whether the prompt waits for its turn. */
	readonly queued?: boolean;
	/** The key that the host would sign with. It is a hint, and proves nothing. */
	readonly by?: string;
	/** How many of a desk's notices it has had. */
	readonly notices?: number;
};

export const isCount = (value: unknown): value is number => Number.isSafeInteger(value) && Number(value) >= 0;

const numbersIn = (value: unknown): number[] => (Array.isArray(value) ? value.slice(0, maxListed).filter(isCount) : []);

/** `open` is in rising order. Of a long list, the later questions are left for another time. */
export const listQuestions = (open: readonly number[], asked: number): Pick<CallStanding, 'asked' | 'open'> => ({
	asked: open[maxListed] ?? asked,
	open: open.slice(0, maxListed),
});

export const isOver = (number: number, {asked, open}: CallStanding): boolean =>
	number < asked && !open.includes(number);

/** Nothing for a host that gives only its control subject. */
export function decodeStanding({asked, open, queued, by, notices}: JsonObject): CallStanding | undefined {
	if (!isCount(asked)) return undefined;
	return {
		asked,
		open: numbersIn(open),
		queued: queued === true,
		by: typeof by === 'string' ? by : undefined,
		notices: isCount(notices) ? notices : undefined,
	};
}

/** Asks a host to send these questions again, or with none, its standing. */
export const encodeAgain = (questions: readonly number[]): Uint8Array =>
	toBytes(JSON.stringify({type: 'again', questions}));

/** The questions that are wanted, or nothing if the message is of another kind. */
export function decodeAgain(payload: Uint8Array): number[] | undefined {
	const {type, questions} = parseObject(payload) ?? {};
	return type === 'again' ? numbersIn(questions) : undefined;
}
