import {spawn} from 'node:child_process';
import {randomBytes} from 'node:crypto';
import {tmpdir} from 'node:os';
import path from 'node:path';
import type {Writable} from 'node:stream';
import type {Env} from '../../library/connection/options.js';
import {graceMs} from './group.js';

// Each line lists the groups that run. The input ends when we do, however that comes about.
const script = `groups=
while read -r line; do groups=$line; done
if [ -n "$groups" ]; then
	kill -s TERM -- $groups
	sleep ${graceMs / 1000}
	kill -s KILL -- $groups
fi
rm -rf -- "$1"*`;

/** A shell that cleans up after us if we cannot, as after `kill -9`. It sees no text of any request. */
export class Guard {
	/** It removes whatever has a path that starts with this. */
	readonly folderPrefix = path.resolve(tmpdir(), `agent-console-${randomBytes(8).toString('hex')}-`);
	readonly #groups = new Set<number>();
	readonly #input: Writable;

	constructor(env: Env, onError: (error: unknown) => void) {
		const shell = spawn('/bin/sh', ['-c', script, 'agent-console-guard', this.folderPrefix], {
			env: {PATH: env.PATH},
			detached: true,
			stdio: ['pipe', 'ignore', 'ignore'],
		});
		shell.on('error', onError);
		this.#input = shell.stdin.on('error', () => {});
	}

	/** Returns the way to stop. */
	watch(group: number): () => void {
		this.#groups.add(group);
		this.#tell();
		return () => {
			this.#groups.delete(group);
			this.#tell();
		};
	}

	#tell(): void {
		this.#input.write(`${[...this.#groups].map(group => -group).join(' ')}\n`);
	}
}
