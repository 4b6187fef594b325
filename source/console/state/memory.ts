import {maxTranscriptSize, type Transcript} from '../transcript/transcript.js';

/** Characters that all transcripts together keep in memory. */
const maxTotalSize = 24_000_000;

/** Trims transcripts to the limits. When they are too big together, the biggest give way, and the one in view last. */
export function limitMemory(transcripts: readonly Transcript[], inView: Transcript | undefined): void {
	const sized = transcripts.map(transcript => ({transcript, size: transcript.size})).sort((a, b) => a.size - b.size);
	let room = maxTotalSize;
	for (const [index, {transcript, size}] of sized.entries()) {
		const isOnScreen = transcript === inView;
		const limit = Math.min(maxTranscriptSize, isOnScreen ? maxTranscriptSize : room / (sized.length - index));
		if (size > limit) transcript.trim(limit, {isOnScreen});
		room -= Math.min(size, limit);
	}
}
