import {setFlagsFromString} from 'node:v8';

const restMs = 10_000;

/**
 * Keeps the heap of a console that runs for days close to what is live. Compacting it can stop a large fleet's console
 * for a quarter of a second, so that waits until the keys rest. Returns the function to call at each key.
 */
export function keepHeapSmall(): () => void {
	// V8 would let the heap reach four times what is live before it collects.
	setFlagsFromString('--heap-growing-percent=30');
	let isCompacting = false;
	const setCompacting = (isOn: boolean): void => {
		if (isOn !== isCompacting) setFlagsFromString(`--${isOn ? '' : 'no-'}compact-on-every-full-gc`);
		isCompacting = isOn;
	};

	const timer = setTimeout(() => setCompacting(true), restMs).unref();
	return () => {
		setCompacting(false);
		timer.refresh();
	};
}
