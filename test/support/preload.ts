/** The variables that make the console load `preload.cjs`, and do one of the things that it defines. */
export const preload = (action: 'sleep' | 'throw' | 'reject' | 'heap' | 'stall' | 'later' | 'halt') => ({
	NODE_OPTIONS: `--require ${JSON.stringify(`${import.meta.dirname}/preload.cjs`)}`,
	PRELOAD_ACTION: action,
});
