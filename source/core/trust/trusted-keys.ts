import fs from 'node:fs';
import path from 'node:path';
import type {TrustedKey} from '../../library/approvals/key-lines.js';
import {KeyList} from '../../library/approvals/key-list.js';
import {expandHome, homeOf, readText, shown} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';
import {targetOf} from '../files/disk.js';
import {explaining} from '../files/problem.js';

/** A file that the person named must exist, while the default one need not. */
export type KeysFile = {readonly path: string; readonly isNamed: boolean};

export const configFolder = (env: Env): string =>
	path.join(env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config'), 'agent-console');

export function keysFileOf(flag: string | undefined, env: Env): KeysFile {
	const named = flag ?? env.AGENT_CONSOLE_TRUSTED_KEYS;
	return {path: named ? expandHome(named, env) : path.join(configFolder(env), 'trusted-keys'), isNamed: Boolean(named)};
}

/** Makes the default key list a link to this file, unless there is one already. Says whether it now is that file. */
export function linkAsDefault(file: string, env: Env): {readonly link: string; readonly isLinked: boolean} {
	const link = path.join(configFolder(env), 'trusted-keys');
	return explaining('write', link, () => {
		if (!fs.lstatSync(link, {throwIfNoEntry: false}) && fs.statSync(file).isFile()) {
			fs.mkdirSync(path.dirname(link), {recursive: true});
			fs.symlinkSync(path.resolve(file), link);
		}

		return {link, isLinked: targetOf(link) === targetOf(file)};
	});
}

/** The trusted-keys file, which may change while a command runs. Whatever decides something calls `load` each time. */
export class TrustedKeys {
	/** The list as it was last loaded, for drawing. It is empty while the file cannot be read. */
	latest: KeyList;
	#stamp?: string;

	/** With no file, the list is kept in memory alone. */
	constructor(
		readonly file?: KeysFile,
		entries: readonly TrustedKey[] = [],
	) {
		this.latest = new KeyList(entries);
	}

	/** The list as the file has it now. It throws every time until a file that cannot be read has been mended. */
	load(): KeyList {
		const {file} = this;
		if (!file) return this.latest;
		const origin = shown(file.path);
		try {
			const stats = explaining('read', file.path, () => fs.statSync(file.path, {throwIfNoEntry: false}));
			const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs} ${stats?.ctimeMs}`;
			if (stamp !== this.#stamp)
				this.latest = KeyList.parse(stats || file.isNamed ? readText(file.path, 'trusted keys file') : '', origin);
			this.#stamp = stamp;
			return this.latest;
		} catch (error) {
			[this.#stamp, this.latest] = [undefined, new KeyList([], origin)];
			throw error;
		}
	}

	get entries(): readonly TrustedKey[] {
		return this.latest.entries;
	}

	nameOf(key: string): string | undefined {
		return this.latest.nameOf(key);
	}

	/** Who signed a request, as JSON output gives it: the trusted name, else the key, and null if nobody did. */
	nameOrKey(key: string | undefined): string | null {
		return key ? (this.nameOf(key) ?? key) : null;
	}

	describe(who: string): string {
		return this.latest.describe(who);
	}
}
