import {spawn} from 'node:child_process';
import {expect, test, vi} from 'vitest';
import {endGroup, graceMs} from '../../../source/core/programs/group.js';
import {afterTest} from '../../support/cleanup.js';

test('a group that we may not signal is given up in the end', async () => {
	const child = spawn('sleep', ['600'], {detached: true});
	afterTest(() => child.kill('SIGKILL'));
	let now = 0;
	using _clock = vi.spyOn(performance, 'now').mockImplementation(() => (now += graceMs / 4));
	using kill = vi.spyOn(process, 'kill').mockImplementation(() => {
		throw Object.assign(new Error('kill EPERM'), {code: 'EPERM'});
	});
	await endGroup(child.pid);
	expect(kill).toHaveBeenCalledWith(-child.pid, 'SIGTERM');
	expect(child.exitCode).toBeNull();
});
