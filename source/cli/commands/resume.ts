import {Call} from '../../core/calls/call.js';
import {prepareFolder} from '../../core/files/save.js';
import {takeUp} from '../../core/kept/calls.js';
import {listCalls} from '../../core/kept/list.js';
import {isKeeping, notKeeping} from '../../core/kept/setting.js';
import {KeptStream} from '../../core/kept/stream.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {type Connection, settingsOf} from '../../library/connection/connect.js';
import type {Settings} from '../../library/connection/settings.js';
import type {ReplyOptions} from '../arguments/reply-flags.js';
import {withConnection} from '../script/connection.js';
import {withFleet} from '../script/fleet.js';
import {note, print, printJson} from '../script/output.js';
import {present, reporting} from './prompt/present.js';
import {Proof} from './prompt/proof.js';

const maxListed = 100;

type ResumeOptions = ReplyOptions & {readonly id?: string; readonly listsAll: boolean};

function keepingSettings(nc: Connection): Settings {
	const settings = settingsOf(nc);
	if (isKeeping(settings)) return settings;
	throw notKeeping();
}

async function list(nc: Connection, {isJson, listsAll}: Pick<ResumeOptions, 'isJson' | 'listsAll'>): Promise<number> {
	const stream = await KeptStream.open(nc, keepingSettings(nc));
	const {calls: found, leftOut} = await listCalls(stream, listsAll ? Number.POSITIVE_INFINITY : maxListed);
	const calls = found.map(({id, address, time, record, state}) => ({
		id,
		address,
		sent: time.toISOString(),
		text: record.gist,
		state,
	}));
	if (isJson) printJson(calls);
	else
		for (const {id, sent, state, address, text} of calls)
			print(`${id}  ${sent.slice(0, 19)}Z  ${state.padEnd(9)}  ${safeLine(address)}  ${safeLine(text, 60)}\n`);
	if (calls.length === 0) note('No call is kept. Start one with: agent-console prompt <target> <text> --detach');
	if (leftOut > 0)
		note(`This leaves out ${count(leftOut, 'earlier call')}. To see all, run: agent-console resume --all`);
	return 0;
}

export function runResume({id, ...options}: ResumeOptions): Promise<number> {
	if (id === undefined) return withConnection(options.connect, nc => list(nc, options));
	return reporting(options, async reporter => {
		const proof = new Proof(options);
		if (options.saveTo !== undefined) prepareFolder(options.saveTo);
		await withFleet(options, async connection => {
			const source = await takeUp(connection, keepingSettings(connection.nc), id, {
				idleTimeoutMs: options.idleTimeoutMs,
			});
			const check = proof.about(source.agent);
			const call = new Call(source);
			await present(call, reporter, {...options, isStdinUsed: false, isResumed: true});
			check(call);
		});
	});
}
