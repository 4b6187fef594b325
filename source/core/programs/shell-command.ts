import {spawn} from 'node:child_process';
import type {Env} from '../../library/connection/options.js';
import {messageOf} from '../../library/protocol/failure.js';
import {endGroup} from './group.js';
import {guardOne} from './guard.js';

/** Only this much of the output's end is kept, which also fits a prompt. */
const maxLength = 100_000;

/** A command that the person typed. It has no terminal, since the console is drawn on that. */
export class ShellCommand {
	/** Standard output and standard error, in the order in which they came. */
	output = '';
	/** Whether the start of the output was dropped. */
	isCut = false;
	/** Set once it is over: `exit 0`, the signal that ended it, or why it did not start. */
	ending?: string;
	readonly #group?: number;

	constructor(
		readonly line: string,
		folder: string,
		env: Env,
		changed: () => void,
	) {
		const child = spawn(env.SHELL || '/bin/sh', ['-c', line], {
			cwd: folder,
			env,
			detached: true,
			stdio: ['ignore', 'pipe', 'pipe'],
		});
		this.#group = child.pid;
		const release = guardOne(child, env, () => {});
		const add = (text: string): void => {
			this.output += text;
			if (this.output.length > maxLength) {
				// Whole lines go, since a seed that was cut in two would no longer be recognised and hidden.
				this.output = this.output.slice(-maxLength).replace(/^.*\n|^\S*/, '');
				this.isCut = true;
			}

			changed();
		};

		const end = (ending: string): void => {
			this.ending ??= ending;
			release();
			changed();
		};

		for (const stream of [child.stdout, child.stderr]) stream.setEncoding('utf8').on('data', add);
		child.on('error', error => end(messageOf(error)));
		child.on('close', (code, signal) => end(signal ?? `exit ${code}`));
	}

	get isOver(): boolean {
		return this.ending !== undefined;
	}

	async stop(): Promise<void> {
		if (!this.isOver && this.#group !== undefined) await endGroup(this.#group);
	}
}
