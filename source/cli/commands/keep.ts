import type {StreamInfo} from '@nats-io/jetstream';
import {NoJetStream, NoStream} from '../../core/kept/problems.js';
import {isKeeping, setKeeping} from '../../core/kept/setting.js';
import {KeptStream, type Limits} from '../../core/kept/stream.js';
import {count} from '../../core/text/words.js';
import {settingsOf} from '../../library/connection/dialled.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {Failure} from '../../library/protocol/failure.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {note, print, printJson} from '../script/output.js';
import {Keyboard} from './prompt/keyboard.js';

type KeepOptions = ScriptOptions & {
	readonly action?: 'on' | 'off';
	readonly limits: Limits;
	readonly login?: string;
	readonly isSure: boolean;
};

function describeAge(seconds: number): string {
	const [unit, size] = Object.entries({d: 86_400, h: 3600, m: 60}).find(([, each]) => seconds % each === 0) ?? ['s', 1];
	return `${seconds / size}${unit}`;
}

function show(info: StreamInfo | undefined, isJson: boolean): void {
	if (!info) {
		if (isJson) printJson({on: false});
		else print('Keeping replies is off. To switch it on, run: agent-console keep on\n');
		return;
	}

	const {name: stream, subjects: [subject] = [], max_age, max_bytes: maxBytes, num_replicas: replicas} = info.config;
	const {bytes, messages} = info.state;
	const seconds = max_age / 1e9;
	if (isJson) printJson({on: true, stream, subject, seconds, maxBytes, replicas, bytes, messages});
	else {
		print(`Keeping replies is on, in the stream ${stream}, which captures ${subject}
It holds ${describeSize(bytes)} of ${maxBytes > 0 ? describeSize(maxBytes) : 'any amount'}, ${seconds > 0 ? `for ${describeAge(seconds)}` : 'for ever'}, with ${count(replicas, 'replica')}.\n`);
	}
}

async function isSureToDelete(): Promise<boolean> {
	const keyboard = Keyboard.open(false);
	if (!keyboard)
		throw new Failure('invalid', 'This deletes every kept reply, and there is no terminal to ask on. Add --yes.');
	const line = await keyboard.readLine(
		'Delete the stream, and every reply in it? (yes or no) ',
		new AbortController().signal,
	);
	return /^y(?:es)?$/i.test(line?.trim() ?? '');
}

export async function runKeep({connect, action, limits, login, isSure, isJson}: KeepOptions): Promise<number> {
	const settings = resolveSettings(connect);
	const isOurs = login === undefined;
	if (action === undefined && isOurs && !isKeeping(settings)) {
		show(undefined, isJson);
		return 0;
	}

	if (action === 'off' && !isSure && !(await isSureToDelete())) return 1;
	return withConnection(connect, async nc => {
		const stream = await KeptStream.open(nc, {...settings, ...settingsOf(nc), principal: login ?? settings.principal});
		if (action === 'off') {
			// First, so that a login that may not delete its stream can still stop using it.
			if (isOurs) setKeeping(settings, false);
			await stream.delete().catch((error: unknown) => {
				if (!(error instanceof NoStream || error instanceof NoJetStream)) throw error;
			});
			show(undefined, isJson);
		} else if (action === 'on') {
			const {info, isLowered} = await stream.ensure(limits);
			if (isOurs) setKeeping(settings, true);
			show(info, isJson);
			if (isLowered)
				note(
					`There is room for only ${describeSize(info.config.max_bytes)}, so it takes that. To take less, use --max.`,
				);
			note('Whoever may read that stream can read the replies, and the first 200 characters of each prompt.');
		} else show(await stream.info(), isJson);
		return 0;
	});
}
