import type {NatsConnection} from '@nats-io/transport-node';
import {asInCode, type Spell} from './options.js';
import type {Settings} from './settings.js';

export const dialled = new WeakMap<NatsConnection, Settings>();

/** The settings that `connect()` used, or undefined for a connection that the user made with nats.js. */
export const settingsOf = (nc: NatsConnection): Settings | undefined => dialled.get(nc);

/** How long to wait for an answer that a working server gives at once. */
export const patienceOf = (nc: NatsConnection): number => settingsOf(nc)?.timeoutMs ?? 2000;

export const spellingOf = (nc: NatsConnection): Spell => settingsOf(nc)?.spell ?? asInCode;
