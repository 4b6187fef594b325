import {maxTranscriptSize} from '../transcript/transcript.js';
import type {Thread} from './thread.js';

/** Characters that all transcripts together keep in memory. */
const maxTotalSize = 24_000_000;

/** Trims transcripts to the limits. When they are too big together, the biggest give way, and the one in view last. */
export function limitMemory(threads: readonly Thread[], inView: Thread | undefined): void {
	const sized = threads.map(({transcript}) => ({transcript, size: transcript.size})).sort((a, b) => a.size - b.size);
	let room = maxTotalSize;
	for (const [index, {transcript, size}] of sized.entries()) {
		const fairShare = transcript === inView?.transcript ? maxTranscriptSize : room / (sized.length - index);
		const limit = Math.min(maxTranscriptSize, fairShare);
		if (size > limit) transcript.trim(limit);
		room -= Math.min(size, limit);
	}
}
