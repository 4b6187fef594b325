import {Failure, type FailureKind} from '../../library/protocol/failure.js';

const exitCodes: Record<FailureKind, number> = {agent: 1, invalid: 2, unreachable: 3, incomplete: 4};

/** After a fault of our own, all that is known is that the work did not finish. */
export const kindOf = (error: unknown): FailureKind => (error instanceof Failure ? error.kind : 'incomplete');

export const exitCodeOf = (error: unknown): number => exitCodes[kindOf(error)];
