import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {setTimeout as sleep} from 'node:timers/promises';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {codeOf} from '../files/problem.js';

const maxOutputBytes = 64 * 1024 * 1024;
const maxErrorLength = 400;
const lingerMs = 200;

/** Inherited from a hook or an alias, these would point git at another repository. */
const inherited =
	/^GIT_(?:DIR|WORK_TREE|INDEX_FILE|COMMON_DIR|OBJECT_DIRECTORY|PREFIX|CONFIG_PARAMETERS|\w+_PATHSPECS)$/;

type Settings = {
	readonly env?: Readonly<Record<string, string>>;
	readonly config?: Readonly<Record<string, string>>;
};

type RunOptions = {
	readonly input?: string;
	/** Whether exit status 1 is an answer, and not a failure. */
	readonly maySayNo?: boolean;
	/** Lends git the terminal, and hears all that it prints. Otherwise git can ask nobody, and outlives a kill of us. */
	readonly onTerminal?: (output: string) => void;
};

/** A list of paths, as git reads it with `-z`. */
export const nulEnded = (items: readonly string[]): string => items.map(item => `${item}\0`).join('');

function environmentOf({env, config = {}}: Settings): NodeJS.ProcessEnv {
	const ours = Object.fromEntries(Object.entries(process.env).filter(([name]) => !inherited.test(name)));
	let count = Number(ours.GIT_CONFIG_COUNT) || 0;
	// Unlike `-c`, these take any key, such as that of a filter with `=` in its name.
	for (const [key, value] of Object.entries(config)) {
		ours[`GIT_CONFIG_KEY_${count}`] = key;
		ours[`GIT_CONFIG_VALUE_${count++}`] = value;
	}

	return {...ours, GIT_CONFIG_COUNT: String(count), GIT_TERMINAL_PROMPT: '0', GIT_OPTIONAL_LOCKS: '0', ...env};
}

/** Runs the `git` program in one folder. A failure is thrown with git's own last words. */
export class Git {
	constructor(
		readonly folder: string,
		private readonly settings: Settings = {},
	) {}

	with({env, config}: Settings): Git {
		const {folder, settings} = this;
		return new Git(folder, {env: {...settings.env, ...env}, config: {...settings.config, ...config}});
	}

	async bytes(args: readonly string[], {input, maySayNo, onTerminal}: RunOptions = {}): Promise<Buffer> {
		const child = spawn('git', ['-C', this.folder, ...args], {
			env: environmentOf(this.settings),
			detached: !onTerminal,
			stdio: [onTerminal ? 'inherit' : 'pipe', 'pipe', 'pipe'],
		});
		const output: Buffer[] = [];
		let size = 0;
		let errors = '';
		child.stdin?.on('error', () => {}).end(input);
		child.stdout?.on('data', (chunk: Buffer) => {
			size += chunk.length;
			if (size > maxOutputBytes) child.kill();
			else output.push(chunk);
		});
		child.stderr?.setEncoding('utf8').on('data', (text: string) => {
			errors = (errors + text).slice(-maxErrorLength);
			onTerminal?.(text);
		});
		const closed = new Promise(resolve => child.on('close', resolve));
		const [[status]] = await Promise.all([once(child, 'exit'), child.stdout && once(child.stdout, 'close')]).catch(
			error => {
				throw new Failure('invalid', `Cannot run git (${codeOf(error)}). Install it, or put it on the PATH.`);
			},
		);
		// Something that a hook left running may hold stderr open for good.
		await Promise.race([closed, sleep(lingerMs, undefined, {ref: false})]);
		if (size > maxOutputBytes) {
			throw new Failure('invalid', `git ${args[0]} gave over ${describeSize(maxOutputBytes)}. Run git yourself.`);
		}

		if (status === 0 || (status === 1 && maySayNo)) return Buffer.concat(output);
		throw new Failure('invalid', `git ${args[0]} failed: ${errors.trim() || 'it did not say why.'}`);
	}

	/** The output, less its last newline. */
	async text(args: readonly string[], options?: RunOptions): Promise<string> {
		return (await this.bytes(args, options)).toString().replace(/\n$/, '');
	}

	/** The output of a command that was given `-z`. */
	async list(args: readonly string[], options?: RunOptions): Promise<string[]> {
		return (await this.bytes(args, options)).toString().split('\0').slice(0, -1);
	}

	/** The ID of what a name such as `HEAD` stands for, or undefined. */
	async idOf(name: string): Promise<string | undefined> {
		return (await this.text(['rev-parse', '--quiet', '--verify', name], {maySayNo: true})) || undefined;
	}
}
