import {existsSync} from 'node:fs';
import {expect, test} from 'vitest';
import {isRunning} from '../../../../support/processes.js';
import {until} from '../../../../support/wait.js';
import {firstWords} from '../support.js';
import {named, servingAgent} from './support.js';

/** Starts a command in a group of its own, as real agents do, and says both process IDs. */
const startCommand = `const {spawn} = await import('node:child_process');
	say(process.pid + ' ' + spawn('sleep', ['60'], {detached: true, stdio: 'inherit'}).pid + '\\n');`;

const failsWith = (words: string) => ({code: 500, description: expect.stringContaining(words)});

test.concurrent('a stop reason or an error from the agent is an error that says which', async () => {
	const {ask} = await servingAgent();
	for (const reason of ['max_tokens', 'max_turn_requests', 'refusal', 'cancelled']) {
		const reply = await ask(`say('part'); return '${reason}'`, named('a'));
		expect(reply).toMatchObject({text: 'part', error: {code: 500, details: {stop_reason: reason}}});
	}

	expect((await ask(`throw rpcError(-32603, 'Overloaded')`, named('a'))).error).toMatchObject(failsWith('Overloaded'));
	expect((await ask(`throw rpcError(-32000, 'Log in')`, named('a'))).error).toMatchObject(failsWith('not logged in'));
});

test.concurrent('a crash fails its own prompt alone, ends its commands, and the next prompt loads the session', async () => {
	const {ask, send, host} = await servingAgent();
	const other = await send(`say('\\n'); return cancelled()`, named('b'));
	await ask(`session.memory.word = 'plum'`, named('a'));
	const {text, error} = await ask(`${startCommand} console.error('Out of luck'); process.exit(7)`, named('a'));
	expect(error).toMatchObject({code: 500, details: {exit_status: 7}});
	expect(error.message).not.toContain('luck');
	expect(text.split(' ').map(Number).map(isRunning)).toEqual([false, false]);
	expect((await ask('say(session.memory.word)', named('a'))).text).toBe('plum');
	expect(host.stderr()).toContain('The agent printed: Out of luck');
	await other.stream.cancel();
	expect(await other.ended).toMatchObject({reason: 'cancelled'});
});

test.concurrent('a stray line is passed over, but a damaged message fails the reply', async () => {
	const {ask} = await servingAgent();
	const stray = await ask(`say('a'); console.log('Update available\\n\\n{"level":30}\\n[1]'); say('b')`);
	expect(stray).toMatchObject({text: 'ab', error: undefined});
	const damaged = await ask(`say('a'); process.stdout.write('Loading'); say('b'); say('c')`);
	expect(damaged).toMatchObject({text: 'a', error: failsWith('not valid JSON')});
	expect((await ask(`fs.closeSync(1); await hang()`)).error).toMatchObject(failsWith('closed its stdout'));
});

test.concurrent('a prompt whose mode changes to one that does not ask is ended', async () => {
	const {ask} = await servingAgent();
	const {text, error} = await ask(
		`say(process.pid); update('current_mode_update', {currentModeId: 'auto'}); await hang()`,
	);
	expect([error, isRunning(Number(text))]).toMatchObject([failsWith('changed to the mode auto'), false]);
});

test.concurrent('at the time limit an agent is asked to stop, and is ended if it hangs', async () => {
	const {ask} = await servingAgent({flags: ['--time-limit', '2s']});
	const polite = await ask('say(process.pid); return cancelled()', named('a'));
	expect([polite.error, isRunning(Number(polite.text))]).toMatchObject([failsWith('time limit'), true]);
	const hung = await ask(`${startCommand} await hang()`, named('a'));
	expect(hung.error).toMatchObject(failsWith('time limit'));
	expect(hung.text.split(' ').map(Number).map(isRunning)).toEqual([false, false]);
});

test.concurrent.each(['SIGTERM', 'SIGKILL'])('after %s, no process or attachment is left', async signal => {
	const {send, host} = await servingAgent();
	const attachments = [{filename: 'a', content: Buffer.from('a')}];
	const reply = await send(`say(new URL(blocks[0].uri).pathname + ' '); ${startCommand} return cancelled()`, {
		attachments,
	});
	const [file, ...pids] = await firstWords(reply);
	expect([existsSync(file), ...pids.map(Number).map(isRunning)]).toEqual([true, true, true]);
	host.child.kill(signal);
	await until(() => !existsSync(file) && !pids.map(Number).some(isRunning));
});
