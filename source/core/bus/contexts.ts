// The NATS CLI's contexts, as places that a running console can move to.
import {existsSync, readdirSync} from 'node:fs';
import path from 'node:path';
import {contextFolder, findContext} from '../../library/connection/context.js';
import {expandPath} from '../../library/connection/files.js';
import {asInCode, type ConnectOptions, type Env} from '../../library/connection/options.js';
import {resolveSettings, type Settings} from '../../library/connection/settings.js';
import {defaultServer, parseServers} from '../../library/connection/urls.js';
import {Failure} from '../../library/protocol/failure.js';
import {ifPresent} from '../files/disk.js';
import {explaining} from '../files/problem.js';

/** `hosts` holds no login, and is missing if the context is damaged. */
export type ListedContext = {readonly name: string; readonly hosts?: readonly string[]};

function hostsOf(context: string): readonly string[] | undefined {
	try {
		return parseServers(findContext({context}, process.env, asInCode)?.layer.server || defaultServer).hosts;
	} catch (error) {
		if (error instanceof Failure) return undefined;
		throw error;
	}
}

export function listContexts(): ListedContext[] {
	const folder = contextFolder(process.env);
	const files = explaining('list the contexts in', folder, () => ifPresent(() => readdirSync(folder))) ?? [];
	const names = files.flatMap(file => /^(.+)\.json$/s.exec(file)?.[1] ?? []).sort();
	return names.map(name => ({name, hosts: hostsOf(name)}));
}

/** The server and the login are the context's alone: those that the console started with were for another bus. */
export function settingsOfContext(context: string, started: ConnectOptions): Settings {
	const {name, senderIdentity, timeout, spellOption, inboxPrefixOf} = started;
	return resolveSettings(
		{context, name, senderIdentity, timeout, spellOption, inboxPrefixOf},
		{ignoresVariables: true},
	);
}

/** A value that says where a secret is, with any path made absolute. Nothing if it is the secret itself. */
export function referenceOf(value: string, mayBePath: boolean, env: Env): string | undefined {
	if (/^env:\/\//i.test(value)) return value;
	const named = value.replace(/^file:\/\//i, '');
	const file = path.resolve(expandPath(named, env, name => env[name] ?? ''));
	if (named !== value) return mayBePath ? file : `file://${file}`;
	return mayBePath && existsSync(file) ? file : undefined;
}
