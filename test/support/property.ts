import fc from 'fast-check';

/** Checks a property with a fixed seed, so that every run tries the same inputs. */
export const check = (property, numRuns = 300, options = {}) =>
	fc.assert(property, {seed: 20_261_229, numRuns, ...options});
