// Loaded into the console through NODE_OPTIONS, so that the product needs no hooks for tests.
const {appendFileSync, existsSync, renameSync} = require('node:fs');
const {setFlagsFromString} = require('node:v8');
const {runInNewContext} = require('node:vm');

const inHome = name => `${process.env.HOME}/${name}`;
const onSignal = listener => () => process.on('SIGUSR2', listener);

const actions = {
	throw: onSignal(() => {
		throw new Error('a forced fault');
	}),
	reject: onSignal(() => void Promise.reject(new Error('a forced fault'))),
	heap: onSignal(() => {
		setFlagsFromString('--expose-gc');
		runInNewContext('gc(); gc()');
		const {heapUsed, external} = process.memoryUsage();
		appendFileSync(inHome('heap'), `${heapUsed + external}\n`);
	}),
	/** Each signal moves the monotonic clock on by ten minutes. */
	later: onSignal(() => {
		const before = performance.now.bind(performance);
		performance.now = () => before() + 600_000;
	}),
	/** The signal stops the monotonic clock, so that whatever follows happens in the same instant. */
	halt: onSignal(() => {
		const now = performance.now();
		performance.now = () => now;
	}),
	/** Once the file `slept` is there, the wall clock is 8 hours ahead and the monotonic one is not, as after a sleep. */
	sleep() {
		const {now} = Date;
		Date.now = () => now() + (existsSync(inHome('slept')) ? 8 * 3_600_000 : 0);
	},
	/** After handling a read, renames the file `stall` to `stalled`, and blocks the event loop until that is removed. */
	stall() {
		const {stdin} = process;
		const emit = stdin.emit.bind(stdin);
		stdin.emit = (event, ...values) => {
			const isHeard = emit(event, ...values);
			if (event === 'data' && existsSync(inHome('stall'))) {
				renameSync(inHome('stall'), inHome('stalled'));
				while (existsSync(inHome('stalled'))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 5);
			}

			return isHeard;
		};
	},
};

actions[process.env.PRELOAD_ACTION]();
