import type {NatsConnection} from '@nats-io/transport-node';
import {messageOf} from '../protocol/failure.js';
import {isObject, parseObject} from '../protocol/json.js';
import {patienceOf} from './dialled.js';
import {request} from './messages.js';
import {ConnectionState} from './state.js';

/** Who the server says we are, or why it did not say. `user` may be a token, so show it only if it is an NKEY. */
export type UserInfo =
	| {readonly user: string; readonly account: string; readonly maySubscribe: readonly unknown[]}
	| {readonly problem: 'unsupported' | 'silent' | 'disconnected'}
	| {readonly problem: 'denied'; readonly message: string};

type Lookup = {readonly outages: number; readonly info: Promise<UserInfo>; expiresAt: number};

export const userInfoSubject = '$SYS.REQ.USER.INFO';
const retryMs = 30_000;
const lookups = new WeakMap<NatsConnection, Lookup>();

async function ask(nc: NatsConnection): Promise<UserInfo> {
	try {
		const reply = await request(nc, userInfoSubject, {timeoutMs: patienceOf(nc)});
		if (!reply) return {problem: 'silent'};
		const data = parseObject(reply.data)?.data;
		if (!isObject(data) || typeof data.account !== 'string') return {problem: 'unsupported'};
		const rule = isObject(data.permissions) ? data.permissions.subscribe : undefined;
		const maySubscribe = isObject(rule) && Array.isArray(rule.allow) ? rule.allow : ['>'];
		return {user: typeof data.user === 'string' ? data.user : '', account: data.account, maySubscribe};
	} catch (error) {
		return {problem: 'denied', message: messageOf(error)};
	}
}

function startLookup(nc: NatsConnection, outages: number): Lookup {
	const lookup = {outages, info: ask(nc), expiresAt: Infinity};
	void lookup.info.then(info => {
		if ('problem' in info) lookup.expiresAt = Date.now() + retryMs;
	});
	lookups.set(nc, lookup);
	return lookup;
}

export const forgetUserInfo = (nc: NatsConnection): boolean => lookups.delete(nc);

/** An answer holds until the next outage, since we may come back to a server that is set up differently. */
export async function userInfo(nc: NatsConnection): Promise<UserInfo> {
	const state = ConnectionState.of(nc);
	while (state.isUp) {
		const {outages} = state;
		const last = lookups.get(nc);
		const lookup = last?.outages === outages && Date.now() < last.expiresAt ? last : startLookup(nc, outages);
		const info = await lookup.info;
		if (state.outages === outages) return info;
	}

	return {problem: 'disconnected'};
}
