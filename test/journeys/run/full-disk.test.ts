import {spawn, spawnSync} from 'node:child_process';
import {once} from 'node:events';
import {mkdirSync, rmSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test} from 'vitest';
import {askBackground, projectFoldersOf, stopBackground} from '../../support/background.js';
import {afterTest} from '../../support/cleanup.js';
import {send} from '../../support/console.js';
import {cliPath} from '../../support/pty.js';
import {until} from '../../support/wait.js';
import {answer, kill, pause, working} from './support.js';

const mounting = ['--map-root-user', '--mount', 'sh', '-c', 'mount -t tmpfs -o size=4m none "$0" && echo && cat'];
const canMount = spawnSync('unshare', [...mounting, '/mnt'], {input: ''}).status === 0;
const nsenter = canMount && spawnSync('sh', ['-c', 'command -v nsenter'], {encoding: 'utf8'}).stdout.trim();

/** A user whose state is on a small disk, which only their programs and this test can see. */
async function userWithSmallDisk() {
	const user = working('claude');
	const disk = path.join(user.root, 'disk');
	mkdirSync(disk);
	const holder = spawn('unshare', [...mounting, disk]);
	await once(holder.stdout, 'data');
	const seen = {XDG_STATE_HOME: `/proc/${holder.pid}/root${disk}`};
	afterTest(() => stopBackground(seen).then(() => holder.kill()));
	const entering = [nsenter, '--user', '--mount', '--preserve-credentials', `--target=${holder.pid}`];
	const command = [...entering, `--wd=/proc/${holder.pid}/root${user.folder}`, process.execPath, cliPath];
	const ballast = path.join(seen.XDG_STATE_HOME, 'ballast');
	return {
		...user,
		options: {command, env: {XDG_STATE_HOME: disk}},
		state: async () => (await askBackground(projectFoldersOf(seen)[0], {type: 'status'}))?.sessions[0]?.state,
		fill: () => expect(() => writeFileSync(ballast, Buffer.alloc(5e6))).toThrow('ENOSPC'),
		free: () => rmSync(ballast),
	};
}

/** The short lines use up what is left of the last block that the server was given. */
const flood = 'say("x".repeat(99999) + "\\n"); for (let n = 0; n < 200; n++) say("x");';
const asking = 'say("chose " + await touch("made"))';

test.skipIf(!nsenter).each(['freed', 'still full'])(
	'a question that met a full disk with nobody attached can be answered with the disk %s, and its reply is incomplete',
	async disk => {
		const user = await userWithSmallDisk();
		const first = await user.start(`say("A1 "); ${pause} ${flood} ${asking}`, [], user.options);
		await first.waitFor(/^│ A1/m);
		await kill(first, 'SIGHUP');
		user.fill();
		user.go();
		await until(async () => (await user.state()) === 'waiting');
		if (disk === 'freed') user.free();

		const second = user.run([], user.options);
		await second.waitFor(/1 waiting.*The disk has refused/s);
		expect(user.has('made')).toBe(false);
		answer(second, 'yes');
		await second.waitFor(/chose allow_once.*incomplete/s);
		send(second, 'say(6 * 7)');
		await second.waitFor(/│ 42 /);
	},
);

test.skipIf(!nsenter)(
	'a console that is attached as the disk fills still gets the reply and its question',
	async () => {
		const user = await userWithSmallDisk();
		const ui = await user.start(`say("A1 "); ${pause} ${flood} ${asking}`, [], user.options);
		await ui.waitFor(/^│ A1/m);
		user.fill();
		user.go();
		await ui.waitFor(/1 waiting.*History cannot be saved/s);
		answer(ui, 'yes');
		await ui.waitFor(/chose allow_once.*took/s);
		send(ui, 'say(6 * 7)');
		await ui.waitFor(/│ 42 /);
	},
);
