import type {Instance} from '../../library/caller/instance.js';

/** Known to be there, which neither `offline` nor `unknown` is. */
export const isRunning = ({liveness}: Pick<Instance, 'liveness'>): boolean =>
	liveness === 'online' || liveness === 'late';
