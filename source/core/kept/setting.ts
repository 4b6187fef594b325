// This is the only file here that loads while keeping is off, so it must not import the JetStream client.
import fs from 'node:fs';
import path from 'node:path';
import type {Settings} from '../../library/connection/settings.js';
import {sha256} from '../../library/identity/reply-digest.js';
import {Failure} from '../../library/protocol/failure.js';
import {replaceFile} from '../files/disk.js';
import {explaining} from '../files/problem.js';
import {historyFolder} from '../history/layout.js';

/** A private bus always keeps replies, in one stream, since its port and its keys change at each start. */
export type KeptSettings = Settings & {readonly isPrivate?: boolean};

type Login = Pick<KeptSettings, 'principal' | 'inboxPrefix' | 'isPrivate'>;

/** A login's stream, and the start of the subjects that it captures. */
export type KeptNames = {readonly stream: string; readonly prefix: string};

export function keptNames({principal, inboxPrefix = '_INBOX', isPrivate}: Login): KeptNames {
	const hash = isPrivate ? 'run' : sha256(principal).slice(0, 16);
	return {stream: `AGENT_CONSOLE_${hash}`, prefix: `${inboxPrefix}.kept.${hash}`};
}

const fileOf = ({servers, principal}: Settings): string =>
	path.join(historyFolder(servers, principal, process.env), 'keep.json');

/** Whether `keep on` was run on this machine, for this bus and login. Until then, JetStream is never asked anything. */
export const isKeeping = (settings: KeptSettings | undefined): settings is KeptSettings =>
	settings !== undefined && (settings.isPrivate === true || fs.existsSync(fileOf(settings)));

export function setKeeping(settings: Settings, isOn: boolean): void {
	const file = fileOf(settings);
	explaining('write', file, () => (isOn ? replaceFile(file, '{"v":1}\n') : fs.rmSync(file, {force: true})));
}

export const notKeeping = (): Failure =>
	new Failure('invalid', 'Replies are not kept for this server and login. First run: agent-console keep on');
