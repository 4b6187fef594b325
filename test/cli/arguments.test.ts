import fc from 'fast-check';
import {describe, expect, test} from 'vitest';
import {parseArguments} from '../../source/cli/arguments/arguments.js';
import {optionsFromFlags} from '../../source/cli/arguments/connection-flags.js';
import {hostSettingsFrom} from '../../source/cli/arguments/host-flags.js';
import {readDirectly, readWithMeow} from '../../source/cli/arguments/read-flags.js';
import {commands, consoleCommand} from '../../source/cli/arguments/table.js';
import {messageOf} from '../../source/library/protocol/failure.js';
import {check} from '../support/property.js';
import {newUser} from '../support/secure-servers.js';

const parse = (line: string) => parseArguments(line.split(' '));

async function refusalOf(work: () => unknown): Promise<string> {
	try {
		await work();
	} catch (error) {
		return messageOf(error);
	}

	return 'accepted';
}

test.each(['list -s url', '-s url list', 'list -s=url', 'list -surl', '--json --server=url list'])('%s', async line => {
	expect(await parse(line)).toMatchObject({command: {name: 'list'}, input: [], flags: {server: 'url'}});
});

test('arguments and values stay as typed', async () => {
	expect((await parse('prompt 007 --json true')).input).toEqual(['007', 'true']);
	expect(await parse('prompt a -- --json')).toMatchObject({input: ['a', '--json'], flags: {attach: []}});
	expect(await parse('-- list')).toMatchObject({command: {name: ''}, input: ['list']});
	expect(await parse('--context list')).toMatchObject({command: {name: ''}, input: []});
	for (const value of ['007', '1e3', 'false', '"a"', "'a'", '"', '=a=b', '-x', 'a\nb', 'a,b']) {
		const {flags} = await parse(`prompt a --expect=${value} --attach=${value} --attach b`);
		expect(flags).toMatchObject({expect: value, attach: [value, 'b']});
	}
});

test('reading flags directly agrees with meow', async () => {
	const specs = commands.find(({name}) => name === 'prompt')?.flags ?? {};
	const text = fc.oneof(fc.constantFrom('007', 'false', '"a"', "'", '=a', '-x', 'a\nb'), fc.string({minLength: 1}));
	const names = ['server', 'context', 'save-to', 'attach', 'attach', 'json', 'no-context', 'tlsfirst'];
	const property = fc.asyncProperty(fc.shuffledSubarray(names), text, async (chosen, value) => {
		const given = chosen.map(name => (names.indexOf(name) < 5 ? {name, value} : {name}));
		expect(readDirectly(given, specs)).toEqual(await readWithMeow(given, specs));
	});
	await check(property, 100);
});

test('--no- flags', async () => {
	expect((await parse('--no-history')).flags.history).toBe(false);
	expect((await parse('host')).flags.history).toBeUndefined();
	expect(optionsFromFlags((await parse('list --no-context')).flags)).toMatchObject({noContext: true});
});

test.each([
	['list --pasword=hunter2', 'Unknown flag --pasword.'],
	['list --pasword hunter2', 'Unknown flag --pasword.'],
	['list --passwordhunter2', 'Unknown flag --password…'],
	['list -phunter2', 'Unknown flag -p.'],
	['list --constructor=hunter2', 'Unknown flag'],
	['list --expect hunter2', '--expect is not for list, only for prompt'],
	['demo -s hunter2', '--server is not for demo'],
	['list --password', '--password needs a value'],
	['list --password=', '--password needs a value'],
	['list --password -hunter2', 'starts with a dash'],
	['list --json=hunter2', 'takes no value'],
	['list -s hunter2 --server hunter2', 'only once'],
	['whoami hunter2', 'Too many arguments'],
	['promt a hunter2', 'Unknown command'],
])('refuses %s', async (line, message) => {
	const refusal = await refusalOf(() => parse(line));
	expect(refusal).toContain(message);
	expect(refusal).not.toContain('hunter');
});

test("a command's help has each of its flags", () => {
	for (const {flags, help} of [consoleCommand, ...commands]) {
		for (const key of Object.keys(flags)) expect(help).toContain(`-${key.replace(/[A-Z]/g, '-$&').toLowerCase()} `);
		expect(help).toContain('Exit codes');
	}
});

describe('host settings', () => {
	const settings = async (line: string, env = {}) => hostSettingsFrom((await parse(line)).flags, env);

	test('come from flags, then from the most specific variable', async () => {
		const {user} = newUser();
		const env = {SYNADIA_HUMAN_OWNER: '', SYNADIA_OWNER: 'b', NATS_AGENT_OWNER: 'c', NATS_AGENT_NAME: 'n'};
		expect(await settings('host', {...env, NATS_MIN_SENDER_TRUST: 'signed'})).toEqual({
			owner: 'b',
			name: 'n',
			minSenderTrust: 'signed',
			allow: [],
		});
		expect(await settings(`--owner 007 --allow ${user} --heartbeat 5 --answer-within 60`, env)).toMatchObject({
			owner: '007',
			allow: [user],
			heartbeatSeconds: 5,
			answerWithinSeconds: 60,
		});
	});

	test('are checked, and never quoted', async () => {
		const {seed} = newUser();
		const bad = ['--owner a.b', '--name a/b', `--name ${seed}`, `--allow ${seed}`, '--allow UABC', '--heartbeat 0.5'];
		for (const line of [...bad, '--heartbeat 0', '--answer-within 9999999', '--min-sender-trust most']) {
			const [flag = '', value = ''] = line.split(' ');
			expect(await refusalOf(() => settings(line))).toContain(flag);
			expect(await refusalOf(() => settings(line))).not.toContain(` ${value}`);
		}

		await expect(settings('host', {SYNADIA_NAME: '*'})).rejects.toThrow('SYNADIA_NAME');
	});
});
