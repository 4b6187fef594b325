import {Call} from '../../core/calls/call.js';
import {prepareFolder} from '../../core/files/save.js';
import {listCalls, takeUp} from '../../core/kept/calls.js';
import {isKeeping, keptNames, notKeeping} from '../../core/kept/setting.js';
import {KeptStream} from '../../core/kept/stream.js';
import {safeLine} from '../../core/text/safe.js';
import {type Connection, settingsOf} from '../../library/connection/connect.js';
import type {Settings} from '../../library/connection/settings.js';
import type {ReplyOptions} from '../arguments/reply-flags.js';
import {withConnection} from '../script/connection.js';
import {withFleet} from '../script/fleet.js';
import {note, print, printJson} from '../script/output.js';
import {present, reporting} from './prompt/present.js';
import {Proof} from './prompt/proof.js';

function keepingSettings(nc: Connection): Settings {
	const settings = settingsOf(nc);
	if (isKeeping(settings)) return settings;
	throw notKeeping();
}

async function list(nc: Connection, isJson: boolean): Promise<number> {
	const calls = await listCalls(await KeptStream.open(nc, keptNames(keepingSettings(nc))));
	if (isJson) printJson(calls);
	else
		for (const {id, sent, state, address, text} of calls)
			print(`${id}  ${sent.slice(0, 19)}Z  ${state.padEnd(5)}  ${safeLine(address)}  ${safeLine(text, 60)}\n`);
	if (calls.length === 0) note('No call is kept. Start one with: agent-console prompt <target> <text> --detach');
	return 0;
}

export function runResume({id, ...options}: ReplyOptions & {id?: string}): Promise<number> {
	if (id === undefined) return withConnection(options.connect, nc => list(nc, options.isJson));
	return reporting(options, async reporter => {
		const proof = new Proof(options);
		if (options.saveTo !== undefined) prepareFolder(options.saveTo);
		await withFleet(options, async connection => {
			const source = await takeUp(connection, keepingSettings(connection.nc), id, {
				idleTimeoutMs: options.idleTimeoutMs,
			});
			const check = proof.about(source.agent);
			const call = new Call(source);
			await present(call, reporter, {...options, isStdinUsed: false});
			check(call);
		});
	});
}
