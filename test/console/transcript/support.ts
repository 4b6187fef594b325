import {recording} from '../../../source/console/state/recording.js';
import {exportMarkdown} from '../../../source/console/transcript/export.js';
import {Transcript} from '../../../source/console/transcript/transcript.js';
import {CallLog} from '../../../source/core/calls/log.js';
import {plain} from '../../../source/tui/text/style.js';
import {key} from '../../core/history/support.js';

export const transcriptOf = (history, {showsTools = true} = {}) =>
	new Transcript('agent', {now: 0, showsTools}, () => history?.reader(key));

/** Starts a live turn, and gives the log that feeds it. */
export function startTurn(transcript, history, text = 'go') {
	const log = new CallLog();
	log.read(recording({history, changed() {}}, {key, transcript, live: {log}}));
	log.add({type: 'prompt', text, files: []});
	return log;
}

export function addTurn(transcript, history, ...events) {
	const log = startTurn(transcript, history);
	for (const event of events) log.add(typeof event === 'string' ? {type: 'text', text: event} : event);
	log.end({outcome: 'complete', text: ''});
}

export const onScreen = (transcript, height = 20) => plain(transcript.viewport.window(60, height).join('\n'));

export const exported = transcript => [...exportMarkdown(transcript, 'title')].join('');
