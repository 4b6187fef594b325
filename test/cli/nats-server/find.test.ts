import {mkdirSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {expect, test, vi} from 'vitest';
import {findNatsServer} from '../../../source/cli/nats-server/find.js';
import {temporaryFolder} from '../../support/cleanup.js';

/** A machine with nothing on its PATH but the scripts that a test installs. */
function machine() {
	const home = temporaryFolder();
	const say = vi.fn();
	function install(name: string, script: string) {
		const file = path.join(home, name);
		mkdirSync(path.dirname(file), {recursive: true});
		writeFileSync(file, `#!/bin/sh\nPATH=/usr/bin:/bin\n${script}\n`, {mode: 0o755});
		return file;
	}

	const find = (minVersion: '2.9' | '2.10', env = {}) =>
		findNatsServer({minVersion, say, systemFolders: [], env: {HOME: home, PATH: `${home}/bin`, ...env}});
	return {home, say, install, find};
}

test('takes the first server that is new enough', async () => {
	const {install, find, say} = machine();
	const old = install('bin/nats-server', 'echo nats-server: v2.9.10');
	const cached = install('.cache/agent-console/nats-server', 'echo nats-server: v2.10.27');
	expect([await find('2.9'), await find('2.10')]).toEqual([old, cached]);
	expect(await find('2.9', {AGENT_CONSOLE_NATS_SERVER: cached})).toBe(cached);
	await expect(find('2.10', {AGENT_CONSOLE_NATS_SERVER: old})).rejects.toThrow(/AGENT_CONSOLE_NATS_SERVER is/);
	expect(say).not.toHaveBeenCalled();
});

test('runs no server from a cache that a relative variable names, which could be in a cloned repository', async () => {
	const {home, install, find} = machine();
	install('clone/agent-console/nats-server', 'echo nats-server: v2.10.27');
	const cached = install('.cache/agent-console/nats-server', 'echo nats-server: v2.10.27');
	expect(await find('2.10', {XDG_CACHE_HOME: path.relative('.', `${home}/clone`)})).toBe(cached);
});

test('without apt, gives the line that installs it', async () => {
	await expect(machine().find('2.10')).rejects.toThrow(/install it: (brew|go) install/);
});

test('unpacks the newer package on Debian 12, also twice at once', async () => {
	const {home, install, find, say} = machine();
	install('package/usr/sbin/nats-server', 'echo nats-server: v2.10.27');
	install('bin/dpkg-deb', 'cp -R "$HOME/package" "$3"');
	install(
		'bin/apt-get',
		`case "$*" in
			*--print-uris) echo "'file:/mirror/dists/bookworm/InRelease' name 0";;
			*download*) cp sources.list "$HOME"; touch nats-server.deb;;
		esac`,
	);
	const cached = path.join(home, '.cache/agent-console/nats-server');
	expect(await Promise.all([find('2.10'), find('2.10')])).toEqual([cached, cached]);
	expect(say).toHaveBeenCalledWith(expect.stringContaining('through apt'));
	expect(readFileSync(path.join(home, 'sources.list'), 'utf8')).toContain('file:/mirror trixie main');
	expect(readdirSync(path.dirname(cached))).toEqual(['nats-server']);
});

test('passes on what apt said when it fails', async () => {
	const {install, find} = machine();
	install('bin/apt-get', 'case "$*" in *download*) echo "E: no such package" >&2; exit 100;; esac');
	await expect(find('2.10')).rejects.toThrow(/E: no such package/);
});
