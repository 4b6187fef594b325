import {createHash} from 'node:crypto';
import fs from 'node:fs';
import path from 'node:path';
import {ifPresent, replaceFile} from '../files/disk.js';
import {stateFolder} from '../files/own-folders.js';

/** The key under which the inbox's history is filed. A conversation's key is its address. */
export const inboxKey = 'inbox';

/** The label is for people who browse the folder. The hash keeps names apart, also where case is ignored. */
export function safeName(label: string, identity: unknown): string {
	const hash = createHash('sha256').update(JSON.stringify(identity)).digest('hex').slice(0, 32);
	const words = label.toLowerCase().match(/[a-z\d]+/g) ?? [];
	return `${words.join('-').slice(0, 60) || 'unnamed'}-${hash}`;
}

/** Without scheme or password, so that neither changes the folder or shows in its name. */
function hostAndPort(server: string): string {
	const host = server
		.replace(/^\w+:\/\//, '')
		.replace(/^.*@/s, '')
		.replace(/[/?#].*/s, '')
		.toLowerCase();
	return (/:\d+$/.test(host) ? host : `${host}:4222`).replace(/^localhost:/, '127.0.0.1:');
}

export function historyFolder(servers: readonly string[], principal: string, env: NodeJS.ProcessEnv): string {
	const bus = [...new Set(servers.map(hostAndPort))].sort();
	return path.join(stateFolder(env), safeName(bus[0] ?? '', [bus, principal]));
}

export const logFile = (folder: string, key: string): string => path.join(folder, `${safeName(key, key)}.jsonl`);

/** A file's name cannot be turned back into its key, so the key is kept beside it. */
const keyFileOf = (log: string): string => log.replace(/\.jsonl$/, '.key');

/** The log's path, ready to append to. */
export function prepareLog(folder: string, key: string): string {
	const log = logFile(folder, key);
	if (keyOf(log) !== key) replaceFile(keyFileOf(log), JSON.stringify(key));
	return log;
}

export function removeLog(folder: string, key: string): void {
	const log = logFile(folder, key);
	for (const file of [log, keyFileOf(log)]) fs.rmSync(file, {force: true});
}

function keyOf(log: string): string | undefined {
	try {
		const key: unknown = JSON.parse(fs.readFileSync(keyFileOf(log), 'utf8'));
		return typeof key === 'string' && logFile(path.dirname(log), key) === log ? key : undefined;
	} catch {
		return undefined;
	}
}

/** The keys of the stored conversations, most recently written first. */
export function recentKeys(folder: string, limit: number): string[] {
	const logs = (ifPresent(() => fs.readdirSync(folder)) ?? [])
		.filter(name => name.endsWith('.jsonl'))
		.map(name => path.join(folder, name))
		.map(log => ({log, written: ifPresent(() => fs.statSync(log).mtimeMs) ?? 0}))
		.sort((a, b) => b.written - a.written);
	const keys: string[] = [];
	for (const {log} of logs) {
		if (keys.length >= limit) break;
		const key = keyOf(log);
		if (key !== undefined && key !== inboxKey) keys.push(key);
	}

	return keys;
}
