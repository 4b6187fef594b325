import type {Instance} from '../../library/caller/instance.js';

/** Known to be there, which neither `offline` nor `unknown` is. */
export const isRunning = ({liveness}: Pick<Instance, 'liveness'>): boolean =>
	liveness === 'online' || liveness === 'late';

/** Not known to be gone, so `unknown` counts too. */
export const isLive = ({liveness}: Pick<Instance, 'liveness'>): boolean => liveness !== 'offline';
