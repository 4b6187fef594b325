import {readdirSync, statSync} from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import type {ResponseStream} from '../../library/host/response-stream.js';
import {Failure, messageOf, publicFailure} from '../../library/protocol/failure.js';
import {inspectFile, readFiles} from '../files/attachments.js';
import {saveFile} from '../files/save.js';
import {safeLine} from '../text/safe.js';
import {blockingStderr} from './blocking-stderr.js';
import type {ProgramCommand} from './find.js';
import {Guard} from './guard.js';
import type {Log} from './log.js';
import {Pipes} from './pipes.js';
import {runProgram} from './run.js';
import type {Prompt, Responder} from './service.js';

const maxOutputFiles = 256;
/** The most that any server takes in one message. */
const maxOutputFileBytes = 64 * 1024 * 1024;

/** A program that is run once for each prompt, as a filter from stdin to stdout. */
export class PlainProgram implements Responder {
	readonly description = 'A program, served by agent-console';
	readonly success = 'the program exited with status 0';
	readonly #guard: Guard;
	readonly #pipes: Pipes;

	/** The program gets all of `env`. */
	constructor(
		private readonly command: ProgramCommand,
		private readonly env: Env,
		private readonly log: Log,
	) {
		this.#guard = new Guard(env, log, {hasStderr: true});
		this.#pipes = new Pipes(this.#guard);
	}

	async answer({text, attachments, sender, stream, signal}: Prompt): Promise<void> {
		const guard = this.#guard;
		// They are made even with no files, or "$AGENT_ATTACHMENTS"/* would mean /*.
		const [folder, output] = [guard.makeFolder(), guard.makeFolder()];
		try {
			for (const {filename, content} of attachments) saveFile(folder, filename, content);
			const {failure, hadLeftovers} = await runProgram(this.command, {
				// A text file ends in a newline, and `while read` drops a last line that has none.
				input: text.endsWith('\n') ? text : `${text}\n`,
				folder,
				env: {
					...this.env,
					...blockingStderr(this.command, this.env),
					AGENT_ATTACHMENTS: folder,
					AGENT_CONVERSATION: stream.conversation?.id,
					AGENT_OUTPUT: output,
					AGENT_ROOT_ID: stream.thread?.rootId,
					AGENT_SENDER: sender?.key,
					AGENT_SENDER_NAME: sender?.name,
					AGENT_THREAD_ID: stream.thread?.threadId,
				},
				guard,
				pipes: this.#pipes,
				signal,
				send: stream.send,
			});
			if (hadLeftovers) this.log('The program left processes behind, and they were ended.');
			await this.#sendFiles(output, stream).catch(error => {
				throw failure ?? error;
			});
			if (failure) throw failure;
		} finally {
			for (const each of [folder, output]) guard.removeFolder(each);
		}
	}

	async stop(): Promise<void> {
		this.#guard.close();
	}

	/** One at a time, so that only one is in memory. A file that cannot be sent fails the reply. */
	async #sendFiles(folder: string, stream: ResponseStream): Promise<void> {
		const names = statSync(folder, {throwIfNoEntry: false}) ? readdirSync(folder).sort() : [];
		if (names.length > maxOutputFiles) {
			throw publicFailure(
				'too many output files',
				`the program left over ${maxOutputFiles} files: it should make an archive`,
			);
		}

		for (const name of names) {
			try {
				await stream.send({attachments: readFiles([inspectFile(path.join(folder, name))], maxOutputFileBytes)});
			} catch (error) {
				if (!(error instanceof Failure)) throw error;
				const why = messageOf(error).replace(`${folder}/`, '');
				throw publicFailure('output file not sent', `the program's file ${safeLine(name)} was not sent. ${why}`);
			}
		}
	}
}
