import {type CallEvent, type CallRecord, isOpening} from '../../core/calls/events.js';
import {Recorder} from '../../core/calls/recorder.js';
import type {StoredPart} from '../../core/calls/stored-part.js';
import type {Transcript} from '../transcript/transcript.js';
import type {Live, Turn} from '../transcript/turn.js';
import type {Services} from './services.js';

/** Gives the function that shows a live turn's events in a transcript, and stores them in history under `key`. */
export function recording(
	services: Services,
	{key, transcript, live, stored}: {key: string; transcript: Transcript; live: Live; stored?: StoredPart},
	onShown?: (record: CallRecord, page?: Turn) => void,
): (event: CallEvent) => void {
	const onRecord = (read: CallRecord): void => {
		// A reply that is read back is timed by when its stream stored it.
		const {elapsedMs} = live.log;
		const record = stored && elapsedMs !== undefined ? {...read, at: stored.opening.at + elapsedMs} : read;
		const rest = stored ? stored.rest(record) : record;
		if (rest) services.history?.append(key, rest);
		const page = transcript.take(stored && isOpening(record) ? stored.opening : record, live);
		onShown?.(record, page);
	};

	const recorder = new Recorder(live.log, onRecord, services.received);
	return event => {
		recorder.take(event);
		services.changed(event.type === 'text' ? 'text' : undefined);
	};
}
