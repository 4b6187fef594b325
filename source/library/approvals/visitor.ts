// A visitor is a person who joins the bus for a moment, under a fresh name, so that waiting callers ask them.
import {randomBytes} from 'node:crypto';

export const newVisitorName = (): string => `inbox-${randomBytes(6).toString('hex')}`;

/** Callers tell a visitor by its name. The mark in its heartbeat will not do: anyone could forge that for a console. */
export const isVisitorName = (name: string): boolean => /^inbox-[\da-f]{12}$/.test(name);
