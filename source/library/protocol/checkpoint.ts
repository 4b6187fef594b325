import {type FileHash, type QuestionHash, type ReplyHashes, sha256} from '../identity/reply-digest.js';
import {toBytes} from './json.js';

/** What a host says that it sent, and the code of the error that it ends with. */
export type ReplyAccount = ReplyHashes & {readonly error: number | null};

/** One hash that stands in for both lists where they would not fit in a message. It leaves the answers out. */
export const hashLists = (files: readonly FileHash[], questions: readonly QuestionHash[]): string =>
	sha256(JSON.stringify([files.map(file => [file.filename, file.sha256]), questions.map(({prompt}) => prompt)]));

/** The chunk that closes every reply to a request with a call ID. */
export function encodeCheckpoint({reply, files, questions, error}: ReplyAccount, maxBytes: number): Uint8Array {
	const encode = (lists: object): Uint8Array =>
		toBytes(JSON.stringify({type: 'checkpoint', data: {reply, ...lists, error, last: true}}));
	const whole = encode({files, questions});
	return whole.length <= maxBytes ? whole : encode({lists: hashLists(files, questions)});
}
