import {type Trace, toThread} from '../../library/trace/thread.js';

export const traceFlag = {
	trace: {help: 'begin a trace, so that people who are asked further on see who began it'},
} as const;

/** `serve` gives a program its prompt's thread in these variables. */
export const traceFrom = (flags: {readonly trace?: true}): Trace =>
	toThread(process.env.AGENT_THREAD_ID, process.env.AGENT_ROOT_ID) ?? flags.trace;
