import type {Agent} from '../../library/protocol/agent.js';

/** A person's refusal travels as an error too, and is no fault, so nobody judges a person by errors. */
export const isPerson = ({agent}: Agent): boolean => agent === 'human';
