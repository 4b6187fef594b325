// A visitor is a person who joins the bus for a moment, under a fresh name, so that waiting callers ask them.
import {randomBytes} from 'node:crypto';

export const newVisitorName = (): string => `inbox-${randomBytes(6).toString('hex')}`;

/** A caller goes by the name and not by a heartbeat's mark, which anyone could forge for a console's address. */
export const isVisitorName = (name: string): boolean => /^inbox-[\da-f]{12}$/.test(name);
