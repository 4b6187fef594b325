import type {CallEvent, CallRecord} from '../../core/calls/events.js';
import {Recorder} from '../../core/calls/recorder.js';
import type {Transcript} from '../transcript/transcript.js';
import type {Live, Turn} from '../transcript/turn.js';
import type {Services} from './services.js';

/** Gives the function that shows a live turn's events in a transcript, and stores them in history under `key`. */
export function recording(
	services: Services,
	{key, transcript, live}: {key: string; transcript: Transcript; live: Live},
	onShown?: (record: CallRecord, page?: Turn) => void,
): (event: CallEvent) => void {
	const onRecord = (record: CallRecord): void => {
		services.history?.append(key, record);
		const page = transcript.take(record, live);
		onShown?.(record, page);
	};

	const recorder = new Recorder(live.log, onRecord, services.received);
	return event => {
		recorder.take(event);
		services.changed();
	};
}
