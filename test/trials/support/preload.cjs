// Loaded into the console through NODE_OPTIONS, so that the product needs no hooks for tests.
const {appendFileSync} = require('node:fs');
const {setFlagsFromString} = require('node:v8');
const {runInNewContext} = require('node:vm');

const onSignal = {
	throw() {
		throw new Error('a forced fault');
	},
	reject() {
		void Promise.reject(new Error('a forced fault'));
	},
	heap() {
		setFlagsFromString('--expose-gc');
		runInNewContext('gc(); gc()');
		const {heapUsed, external} = process.memoryUsage();
		appendFileSync(`${process.env.HOME}/heap`, `${heapUsed + external}\n`);
	},
};

process.on('SIGUSR2', onSignal[process.env.ON_SIGUSR2]);
