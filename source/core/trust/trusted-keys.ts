import fs from 'node:fs';
import path from 'node:path';
import {expandHome, homeOf, readText, shown} from '../../library/connection/files.js';
import type {Env} from '../../library/connection/options.js';
import {isUserKey, shortKey} from '../../library/identity/keys.js';
import {Failure} from '../../library/protocol/failure.js';
import {explaining} from '../files/problem.js';
import {parseKeyList, parseLine, type TrustedKey, whyNoKey, whyNoName} from './key-list.js';

/** A file that the person named must exist, while the default one need not. */
export type KeysFile = {readonly path: string; readonly isNamed: boolean};

export const configFolder = (env: Env): string =>
	path.join(env.XDG_CONFIG_HOME || path.join(homeOf(env), '.config'), 'agent-console');

export function keysFileOf(flag: string | undefined, env: Env): KeysFile {
	const named = flag ?? env.AGENT_CONSOLE_TRUSTED_KEYS;
	return {path: named ? expandHome(named, env) : path.join(configFolder(env), 'trusted-keys'), isNamed: Boolean(named)};
}

/** A bare name is a person, and stands for all their addresses. */
export const standsFor = (name: string, address: string): boolean =>
	name.includes('/') ? name === address : address.startsWith(`human/${name}/`);

/** The keys that the person has chosen to trust, by name. Nothing is trusted on first sight. */
export class TrustedKeys {
	#stamp?: string;

	/** With no file, they are kept in memory alone. */
	constructor(
		readonly file?: KeysFile,
		public entries: readonly TrustedKey[] = [],
	) {}

	/** Reads the file if it has changed. If that throws, nothing is trusted until it has been mended. */
	load(): this {
		const {file} = this;
		if (!file) return this;
		const stats = explaining('read', file.path, () => fs.statSync(file.path, {throwIfNoEntry: false}));
		const stamp = `${stats?.ino} ${stats?.size} ${stats?.mtimeMs}`;
		if (stamp === this.#stamp) return this;
		[this.#stamp, this.entries] = [stamp, []];
		if (stats || file.isNamed) this.entries = parseKeyList(readText(file.path, 'trusted keys file'), shown(file.path));
		return this;
	}

	nameOf(key: string): string | undefined {
		return this.entries.find(entry => entry.key === key)?.name;
	}

	/** A key in short, after its name if it has one. */
	describe(key: string): string {
		const name = this.nameOf(key);
		return name === undefined ? shortKey(key) : `${name} (${shortKey(key)})`;
	}

	keysFor(address: string): string[] {
		return this.entries.filter(({name}) => standsFor(name, address)).map(({key}) => key);
	}

	/** The keys of a name, or a key itself. `flag` is blamed if it is neither. */
	keysOf(who: string, flag: string): string[] {
		if (isUserKey(who)) return [who];
		if (whyNoName(who)) throw new Failure('invalid', `${flag} takes a trusted name or a public key. ${whyNoKey(who)}`);
		const keys = who.includes('/')
			? this.keysFor(who)
			: this.entries.filter(({name}) => name === who).map(({key}) => key);
		if (keys.length > 0) return keys;
		const where = this.file ? ` in ${shown(this.file.path)}` : '';
		throw new Failure(
			'invalid',
			`${flag}: no key is trusted as "${who}"${where}. Add one: agent-console trust ${who} <key>`,
		);
	}

	/** False if it was there already. */
	add(name: string, key: string): boolean {
		const problem = whyNoName(name) ?? whyNoKey(key);
		if (problem) throw new Failure('invalid', problem);
		if (!this.file || fs.existsSync(this.file.path)) this.load();
		const known = this.nameOf(key);
		if (this.entries.some(entry => entry.name === name && entry.key === key)) return false;
		if (known !== undefined && !known.includes('/') && !name.includes('/')) {
			throw new Failure(
				'invalid',
				`This key is trusted as ${known} already, and a key is one person's. Remove that name first.`,
			);
		}

		this.entries = [...this.entries, {name, key, comment: ''}];
		this.#rewrite(text => {
			const newline = text.includes('\r\n') ? '\r\n' : '\n';
			return `${text}${/(?:^|\n)$/.test(text) ? '' : newline}${Buffer.from(name).toString('latin1')} ${key}${newline}`;
		});
		return true;
	}

	/** Returns how many keys went. */
	remove(name: string): number {
		const {length} = this.load().entries;
		this.entries = this.entries.filter(entry => entry.name !== name);
		const count = length - this.entries.length;
		if (count > 0)
			this.#rewrite(text =>
				text.replace(/[^\r\n]+(?:\r\n?|\n|$)/g, line =>
					parseLine(Buffer.from(line, 'latin1').toString())?.name === name ? '' : line,
				),
			);
		return count;
	}

	/** `change` gets a character for each byte, so the rest stays as it was written, and a crash leaves the old one in place. */
	#rewrite(change: (text: string) => string): void {
		const given = this.file?.path;
		if (given === undefined) return;
		explaining('write', given, () => {
			const exists = fs.existsSync(given);
			const file = exists ? fs.realpathSync(given) : given;
			const temporary = `${file}.${process.pid}.tmp`;
			fs.mkdirSync(path.dirname(file), {recursive: true});
			fs.writeFileSync(temporary, change(exists ? fs.readFileSync(file, 'latin1') : ''), {
				encoding: 'latin1',
				mode: exists ? fs.statSync(file).mode : 0o644,
			});
			fs.renameSync(temporary, file);
		});
	}
}
