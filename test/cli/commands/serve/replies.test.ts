import {spawn} from 'node:child_process';
import {existsSync, openSync, readFileSync, writeFileSync} from 'node:fs';
import {expect, test} from 'vitest';
import {afterTest, temporaryFolder} from '../../../support/cleanup.js';
import {cliOn, hostile, liveControl} from '../../../support/cli.js';
import {startProxy, startServer} from '../../../support/nats.js';
import {cliPath} from '../../../support/pty.js';
import {callerOf} from '../../../support/serving.js';
import {letPass, until} from '../../../support/wait.js';
import {firstWords, serving, sh} from './support.js';

test('a program is an agent under its own name, and prompt talks to it', async () => {
	const flags = ['--allow-anyone', '--name', 'main'];
	const {server, agent} = await serving(['tr', 'a-z', 'A-Z'], {flags, env: {SYNADIA_TR_OWNER: 'ops'}});
	expect(agent).toMatchObject({address: 'tr/ops/main', description: expect.not.stringContaining('a-z')});
	expect(await cliOn(server).run(['prompt', 'tr/ops/main', 'hello'])).toMatchObject({
		code: 0,
		stdout: expect.stringMatching(/^HELLO\n?$/),
	});
});

test('shell syntax stays text, and the log holds none of a request', async () => {
	const mark = `${temporaryFolder()}/ran`;
	const text = `\ufeff$(touch ${mark}) \`touch ${mark}\`; touch ${mark} | "'\\ $HOME\0\r\n${hostile}`;
	const {ask, host} = await serving(['cat']);
	expect(await ask(text)).toMatchObject({text: `${text}\n`, error: undefined});
	expect(existsSync(mark)).toBe(false);
	await until(() => host.stderr().includes('status 0'));
	expect(host.stderr().split('\n')).toEqual([
		expect.stringContaining('for anyone'),
		expect.stringMatching(/^\S+Z unverified sender: started \(\w{12}\)$/),
		expect.stringMatching(/^\S+Z unverified sender: the program exited with status 0, after \S+ \(\w{12}\)$/),
		'',
	]);
	expect(host.stderr()).not.toMatch(liveControl);
	expect(host.stdout()).toBe('');
});

test('a program may ignore a long prompt, or open it as /dev/stdin', async () => {
	const long = 'x'.repeat(900_000);
	expect(await (await serving(['echo', 'hi'])).ask(long)).toMatchObject({text: 'hi\n', error: undefined});
	expect((await (await serving(['cat', '/dev/stdin'])).ask(long)).text).toBe(`${long}\n`);
});

test('stdin ends in one newline, as a text file does', async () => {
	const {ask} = await serving(sh('while read l; do echo "got $l"; done'));
	expect((await ask('hi')).text).toBe('got hi\n');
	expect((await ask('a\nb\n')).text).toBe('got a\ngot b\n');
});

test('a program may open /dev/stdout, however many prompts have gone before', async () => {
	const {ask} = await serving(sh('echo a; echo b > /dev/stdout; echo c | tee /dev/stdout'));
	for (let run = 0; run < 40; run++) expect(await ask()).toMatchObject({text: 'a\nb\nc\nc\n', error: undefined});
});

test('a program may open /dev/stderr when the log is a socket, as the journal is', async () => {
	const {ask, host} = await serving(sh('set -e; echo warning > /dev/stderr; echo done'));
	expect(await ask()).toMatchObject({text: 'done\n', error: undefined});
	await until(() => host.stderr().includes('warning\n'));
});

/** Serves a program with the log in a file, and prompts it once. */
async function askedWithLogFile(program) {
	const [server, HOME] = [await startServer(), temporaryFolder()];
	const flags = '--allow-anyone --agent sh --owner me --name main'.split(' ');
	const host = spawn(process.execPath, [cliPath, 'serve', '-s', server.url, ...flags, '--', ...program], {
		env: {HOME, PATH: process.env.PATH},
		stdio: ['ignore', 'ignore', openSync(`${HOME}/log`, 'a')],
	});
	afterTest(() => host.kill());
	const reply = await (await callerOf(server, 'sh/me/main')).ask();
	return {reply, log: () => readFileSync(`${HOME}/log`, 'utf8')};
}

test('a log file gets all that Node wrote before process.exit(), and /dev/stderr does not empty it', async () => {
	const burst = 'for (let n = 1; n <= 20000; n++) console.error("line", n, "x".repeat(80)); process.exit()';
	const {log} = await askedWithLogFile(sh(`echo first > /dev/stderr; '${process.execPath}' -e '${burst}'`));
	await expect.poll(() => log().match(/^line /gm)?.length).toBe(20_000);
	expect(log().slice(0, 500)).toMatch(/Serving.*^first$/ms);
});

test('a script that starts a sandbox is given no file of ours for Node to load', async () => {
	const script = `${temporaryFolder()}/confined`;
	writeFileSync(script, 'bwrap() { echo "options: $NODE_OPTIONS."; }\nbwrap --ro-bind /usr /usr node agent.js\n');
	expect((await askedWithLogFile(['sh', script])).reply).toMatchObject({text: 'options: .\n'});
});

test('the files in AGENT_OUTPUT come back, and one that cannot fails the reply', async () => {
	const {send} = await serving(sh('cd "$AGENT_OUTPUT"; pwd; printf 1 > a.txt; eval "$(cat)"'));
	const run = async (script: string) => {
		const reply = await send(script);
		const error = await reply.ended;
		const files = reply.of('response').flatMap(event => event.attachments);
		return {error, folder: reply.text().trim(), files: files.map(file => `${file.filename}=${file.content}`)};
	};

	const {folder, ...rest} = await run('printf 2 > .b');
	expect([rest, existsSync(folder)]).toEqual([{error: undefined, files: ['.b=2', 'a.txt=1']}, false]);
	expect(await run('exit 3')).toMatchObject({files: ['a.txt=1'], error: {details: {exit_status: 3}}});
	for (const script of ['head -c 2000000 /dev/zero > big', 'mkdir big', 'mkfifo big']) {
		expect((await run(script)).error).toMatchObject({code: 500, description: expect.stringContaining('big was not')});
	}
});

test('output streams, and a character that is split across writes stays whole', async () => {
	const gate = `${temporaryFolder()}/gate`;
	const {send} = await serving(
		sh(String.raw`printf 'a\342\202'; until [ -e ${gate} ]; do sleep 0.02; done; printf '\254'`),
	);
	const reply = await send();
	await until(() => reply.text() === 'a');
	writeFileSync(gate, '');
	expect([await reply.ended, reply.text()]).toEqual([undefined, 'a€']);
});

test.each([String.raw`printf '\377\376\000'; sleep 60`, String.raw`printf 'a\342\202'`])(
	'output that is not UTF-8 is an error, and no character is invented: %s',
	async script => {
		const {text, error} = await (await serving(sh(script))).ask();
		expect(error).toMatchObject({code: 500, description: expect.stringContaining('not UTF-8')});
		expect(text).not.toContain('\ufffd');
	},
);

test('a failure is error 500 with its status, and stderr stays with us', async () => {
	const {ask, host} = await serving(sh('echo part; echo private >&2; [ "$(cat)" = die ] && kill -9 $$; exit 3'));
	expect(await ask()).toMatchObject({text: 'part\n', error: {code: 500, details: {exit_status: 3}}});
	expect((await ask('die')).error).toMatchObject({code: 500, details: {signal: 'SIGKILL'}});
	await until(() => /private\n.*exited with status 3/.test(host.stderr()));
});

test('a flood arrives whole', async () => {
	const {text, error} = await (await serving(sh('yes é | head -c 9000000'))).ask();
	expect([error, text === 'é\n'.repeat(3_000_000)]).toEqual([undefined, true]);
});

test('a flood is read no faster than the bus takes it', async () => {
	const [folder, proxy] = [temporaryFolder(), await startProxy((await startServer()).port)];
	const script = `echo ready; until [ -e ${folder}/go ]; do sleep 0.02; done; yes | head -c 20000000; touch ${folder}/done`;
	const reply = await (await serving(sh(script), {server: proxy})).send();
	await firstWords(reply);
	proxy.freeze();
	writeFileSync(`${folder}/go`, '');
	await letPass(1500);
	expect(existsSync(`${folder}/done`)).toBe(false);
	proxy.mend();
	expect([await reply.ended, reply.text().length]).toEqual([undefined, 20_000_006]);
});

test('a filter that waits for the bus is not cut off when the program exits', async () => {
	const [folder, proxy] = [temporaryFolder(), await startProxy((await startServer()).port)];
	const script = `echo ready; until [ -e ${folder}/go ]; do sleep 0.02; done; yes | head -c 5000000 &`;
	const reply = await (await serving(sh(script), {server: proxy})).send();
	await firstWords(reply);
	proxy.freeze();
	writeFileSync(`${folder}/go`, '');
	await letPass(2000);
	proxy.mend();
	expect([await reply.ended, reply.text().length]).toEqual([undefined, 5_000_006]);
});

test('attachments get safe names in a private folder, which is then removed', async () => {
	const {ask} = await serving(
		sh('cd "$AGENT_ATTACHMENTS"; pwd; ls -ld . | cut -c1-10; ls -A; cat -- * 2>/dev/null; true'),
	);
	const file = (filename: string, text: string) => ({filename, content: Buffer.from(text)});
	const attachments = [file('../../a.txt', '1'), file('a.txt', '2'), file('-rf', '3'), file('.prompt', '4')];
	const [folder, mode, ...rest] = (await ask('go', {attachments})).text.split('\n');
	expect([existsSync(folder), mode]).toEqual([false, 'drwx------']);
	expect([...rest.pop()].sort().join('')).toBe('1234');
	expect(rest.sort()).toEqual(['a-2.txt', 'a.txt', 'prompt', 'rf']);
	expect((await ask()).text).toMatch(/^\/.+\ndrwx------\n$/);
	expect((await ask('go', {attachments: Array(257).fill(file('a', ''))})).error).toMatchObject({code: 400});
});

test('it serves again after a restart of the server', async () => {
	const {server, host, agent} = await serving(['cat']);
	await server.restart();
	await until(() => host.stderr().includes('Connected again'));
	expect((await cliOn(server).run(['prompt', agent.address, 'back'])).stdout).toContain('back');
});
