import fs from 'node:fs';
import path from 'node:path';
import type {FinishedReply, RequestId} from '../../library/host/reply-record.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {CallRecord} from '../calls/events.js';
import {replaceFile} from '../files/disk.js';
import {codeOf} from '../files/problem.js';
import {inertLine} from '../text/inert.js';
import {LogBuffer} from './buffer.js';
import {Drafts} from './drafts.js';
import {historyFolder, logFile, recentKeys, removeLog} from './layout.js';
import {type OpenCall, OpenCalls} from './open-calls.js';
import {isProcessAlive} from './owners.js';
import {LogReader} from './reader.js';
import {type Signed, SignedLog} from './signed.js';
import {LogWriter} from './writer.js';

export type HistoryOptions = {
	readonly servers: readonly string[];
	/** Who is logged in. It keeps accounts apart, and only its hash is stored. */
	readonly principal: string;
	/** In place of the folder that the servers and the login lead to. */
	readonly folder?: string;
	readonly env?: NodeJS.ProcessEnv;
	/** Set where one console at a time may write. It takes what others hold, and writes no more once it is taken over. */
	readonly isExclusive?: boolean;
	/** Called once history needs nothing more of a call that was open. */
	onCallSettled?(id: string): void;
	/** Called once for each kind of trouble, and again if it comes back. */
	onProblem(message: string): void;
	/** Called once everything that had failed to save is on disk. */
	onSavedAgain?(): void;
};

const flushDelay = 250;

/** Conversations and drafts on disk. A key is a conversation's address, or `inbox`. No method throws. */
export class History {
	readonly folder: string;
	readonly #buffer: LogBuffer;
	readonly #writer: LogWriter;
	readonly #drafts: Drafts;
	readonly #signed: SignedLog;
	readonly #openCalls: OpenCalls;
	readonly #reported = new Set<string>();
	#timer: NodeJS.Timeout | undefined;
	#isClosed = false;

	constructor(private readonly options: HistoryOptions) {
		this.folder = options.folder ?? historyFolder(options.servers, options.principal, options.env ?? process.env);
		const isHeld = options.isExclusive ? () => false : isProcessAlive;
		const checkRight = (): void => {
			if (options.isExclusive && this.#openCalls.isTakenOver) throw new Error('another console has taken over');
		};

		this.#buffer = new LogBuffer(this.folder, error => this.#report('saved', error), checkRight);
		this.#writer = new LogWriter(this.#buffer);
		this.#drafts = new Drafts(this.folder, isHeld);
		this.#openCalls = new OpenCalls(this.folder, isHeld);
		this.#signed = new SignedLog(this.folder);
	}

	append(key: string, record: CallRecord): void {
		this.#writer.append(key, record);
		if (record.type === 'end' && this.#openCalls.has(record.turn)) {
			this.#buffer.flush(key);
			// If the disk has refused it, the next console can still read it from its stream.
			if (!this.#buffer.isFailing(key)) this.forgetOpenCall(record.turn);
		}

		this.#flushSoon();
	}

	reader(key: string): LogReader {
		return new LogReader(logFile(this.folder, key), {
			flush: () => this.#buffer.flush(key),
			onError: error => this.#report('read', error),
		});
	}

	/** The conversations last written to, newest first, without the inbox. Keys come back exactly as given. */
	recent(limit: number): string[] {
		return this.#attempt('read', () => recentKeys(this.folder, limit)) ?? [];
	}

	clear(key: string): void {
		this.#writer.forget(key);
		// Each failure is told, since the person believes that the text is gone.
		this.#reported.delete('cleared');
		this.#attempt('cleared', () => removeLog(this.folder, key));
	}

	/** Unlike the rest, this is written at once. If the disk refuses it, it is tried again until it is written. */
	keepSigned(signed: Signed): void {
		this.#attempt('saved', () => this.#signed.append(signed));
		this.#flushSoon();
	}

	/** What the person signed and the disk has not yet taken. */
	get unrecorded(): readonly Signed[] {
		return this.#signed.unwritten;
	}

	/** Finds out by a trial write, so that a full or read-only disk is reported before there is anything to lose. */
	checkDisk(): void {
		if (!this.#attempt('saved', () => this.#tryWriting())) this.#flushSoon();
	}

	recallReply(id: RequestId): FinishedReply | undefined {
		return this.#attempt('read', () => this.#signed.recall(id));
	}

	/** Notes that a call is under way, until its `end` is stored. */
	noteOpenCall(call: OpenCall, options: {isKept: boolean}): void {
		this.#buffer.flush(call.address);
		this.#attempt('saved', () => this.#openCalls.add(call, options));
	}

	forgetOpenCall(id: string): void {
		this.#attempt('saved', () => this.#openCalls.remove(id));
		this.options.onCallSettled?.(id);
	}

	callsElsewhere(): OpenCall[] {
		return this.#attempt('read', () => this.#openCalls.elsewhere()) ?? [];
	}

	/** The kept calls that consoles no longer running have left unfinished. */
	takeOpenCalls(isWanted: (id: string) => boolean): OpenCall[] {
		return this.#attempt('read', () => this.#openCalls.take(isWanted)) ?? [];
	}

	/** Drafts left by consoles that are no longer running. They are this console's now, until saved as ''. */
	takeDrafts(): Map<string, string> {
		const found = new Map<string, string>();
		this.#attempt('read', () => this.#drafts.take(found));
		this.#flushSoon();
		return found;
	}

	saveDraft(key: string, text: string): void {
		this.#drafts.set(key, text);
		this.#flushSoon();
	}

	/** Writes everything now, and anything that comes later at once. */
	close(): void {
		this.#isClosed = true;
		this.#flush();
		this.#attempt('saved', () => this.#openCalls.release());
	}

	#flushSoon(): void {
		if (this.#isClosed) this.#flush();
		else this.#timer ??= setTimeout(() => this.#flush(), flushDelay);
	}

	#flush(): void {
		clearTimeout(this.#timer);
		this.#timer = undefined;
		// Signed decisions go first, as they matter most when there is little room.
		this.#attempt('saved', () => this.#signed.flush());
		this.#buffer.flushAll();
		this.#attempt('saved', () => this.#drafts.flush());
		if (this.#isClosed) {
			this.#attempt('saved', () => this.#drafts.release());
			return;
		}

		const isBehind = this.#buffer.bytes > 0 || this.#drafts.isDirty || this.unrecorded.length > 0;
		if (this.#reported.has('saved') && !isBehind && this.#attempt('saved', () => this.#tryWriting())) {
			this.#reported.delete('saved');
			this.options.onSavedAgain?.();
		}

		// Retrying alone must not keep the process alive.
		if (isBehind || this.#reported.has('saved')) this.#timer ??= setTimeout(() => this.#flush(), flushDelay).unref();
	}

	#tryWriting(): true {
		const file = path.join(this.folder, `trial-${process.pid}`);
		replaceFile(file, '\n');
		fs.rmSync(file);
		return true;
	}

	#attempt<T>(verb: string, action: () => T): T | undefined {
		try {
			return action();
		} catch (error) {
			this.#report(verb, error);
			return undefined;
		}
	}

	#report(verb: string, error: unknown): void {
		if (this.#reported.has(verb)) return;
		this.#reported.add(verb);
		const reason = codeOf(error) ?? messageOf(error);
		this.options.onProblem(inertLine(`History cannot be ${verb} (${reason}). Check ${this.folder}`, 400));
	}
}
