// What nats.js knows and does not publish. This folder is the one to check when its version changes.
import type {Endpoint} from '@nats-io/services';
import type {NatsConnection, NatsConnectionImpl} from '@nats-io/transport-node';

// A user's own connection may come from another version, which need not have these fields.
const inside = (nc: NatsConnection) => nc as Partial<NatsConnectionImpl>;

export const isTls = (nc: NatsConnection): boolean => inside(nc).protocol?.transport.isEncrypted() === true;

export const isInOutage = (nc: NatsConnection): boolean => inside(nc).protocol?.connected === false;

export const inboxPrefixOf = (nc: NatsConnection): string | undefined => inside(nc).options?.inboxPrefix;

/** Only for a new connection, since nats.js keeps the prefix that its first request used. */
export function setInboxPrefix(nc: NatsConnection, inboxPrefix: string | undefined): void {
	Object.assign(inside(nc).options ?? {}, {inboxPrefix});
}

/**
 * A service's `statsHandler` that replaces an endpoint's figures, in the object that the reply is then built from.
 * The library sets `data` itself, to what the handler returns.
 */
export const replacingStats =
	(figuresOf: (endpoint: string) => Record<string, unknown>) => async (endpoint: Endpoint) => {
		const {name, stats} = endpoint as Endpoint & {name: string; stats: object};
		const {data, ...figures} = figuresOf(name);
		Object.assign(stats, figures);
		return data;
	};
