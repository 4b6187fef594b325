import fc from 'fast-check';
import {describe, expect, test, vi} from 'vitest';
import {parseArguments} from '../../../source/cli/arguments/arguments.js';
import {optionsFromFlags} from '../../../source/cli/arguments/connection-flags.js';
import {hostSettingsFrom} from '../../../source/cli/arguments/host-flags.js';
import {commands} from '../../../source/cli/arguments/table.js';
import {TrustedKeys} from '../../../source/core/trust/trusted-keys.js';
import {messageOf} from '../../../source/library/protocol/failure.js';
import {check} from '../../support/property.js';
import {newUser} from '../../support/secure-servers.js';

vi.mock('../../../source/cli/commands/prompt.js', () => ({runPrompt: options => options}));

const parseWords = (...argv: string[]) => parseArguments(argv, commands);
const parse = (line: string) => parseWords(...line.split(' '));

async function refusalOf(work: () => unknown): Promise<string> {
	try {
		await work();
	} catch (error) {
		return messageOf(error);
	}

	return 'accepted';
}

test.each(['list -s url', '-s url list', 'list -s=url', 'list -surl', '--json --server=url list'])('%s', async line => {
	expect(parse(line)).toMatchObject({command: {name: 'list'}, input: [], flags: {server: 'url'}});
});

test('arguments and values stay as typed', () => {
	expect(parse('prompt 007 --json true').input).toEqual(['007', 'true']);
	expect(parse('prompt a -- --json')).toMatchObject({input: ['a', '--json']});
	expect(parse('-- list')).toMatchObject({command: {name: ''}, input: ['list']});
	expect(parse('--context list')).toMatchObject({command: {name: ''}, input: []});
	expect(parse('prompt --attach a,b --attach c').flags).toEqual({attach: ['a,b', 'c']});
});

test('any text arrives as typed, wherever it stands', () => {
	const odd = fc.constantFrom('007', 'true', 'false', '"a"', "'", '=a', ':', '-', '-x', '--', 'a\nb', ' ');
	const property = fc.property(fc.oneof(odd, fc.string({minLength: 1, unit: 'binary'})), text => {
		const inline = parseWords('prompt', `--expect=${text}`, `--attach=${text}`, '--', text);
		expect(inline).toMatchObject({input: [text], flags: {expect: text, attach: [text]}});
		if (/^-./s.test(text)) return;
		const apart = parseWords('prompt', '--json', text, '-s', text, '--attach', text, text);
		expect(apart).toMatchObject({input: [text, text], flags: {json: true, server: text, attach: [text]}});
	});
	check(property);
});

test('a command may keep the words after --', () => {
	const rest = ['claude', '-p', '--help', '--', '"a"', '007', ''];
	const given = parse(`serve --allow-anyone -- ${rest.join(' ')}`);
	expect(given).toMatchObject({command: {name: 'serve'}, input: [], flags: {allowAnyone: true}, rest});
	expect(() => parse('serve tr a b')).toThrow('Put -- before the program');
});

test('connection flags become options, which messages then spell as flags', () => {
	const options = (line: string) => optionsFromFlags(parse(line).flags);
	const {spellOption, ...given} = options('list -s a --inbox-prefix b --tlsfirst --password 007 --context c --json');
	expect(given).toEqual({
		name: 'agent-console',
		server: 'a',
		inboxPrefix: 'b',
		tlsfirst: true,
		password: '007',
		context: 'c',
		inboxPrefixOf: expect.any(Function),
	});
	expect(options('list --tls-first --connection-name n --timeout 1m --jwt j --seed s')).toEqual({
		tlsfirst: true,
		name: 'n',
		timeout: 60_000,
		jwt: 'j',
		seed: 's',
		spellOption,
		inboxPrefixOf: expect.any(Function),
	});
	expect(() => options('list --timeout hunter2')).toThrow(/^--timeout must be a duration such as 90s/);
	expect(spellOption('inboxPrefix')).toBe('--inbox-prefix');
	expect(options('list --context a --no-context').noContext).toBe(true);
	expect(() => options('list --sender-identity on')).toThrow('--sender-identity must be "off" or "signed"');
});

describe('what a command is given', () => {
	const run = (line: string) => {
		const {command, ...given} = parse(line);
		return command.run(given);
	};

	test.each([
		['prompt a hi', {text: 'hi', readsStdin: true, attach: []}],
		['prompt a -', {text: '-', readsStdin: true}],
		['prompt a', {text: undefined, readsStdin: true}],
		['prompt a --no-stdin hi', {text: 'hi', readsStdin: false}],
	])('%s', async (line, options) => {
		expect(await run(line)).toMatchObject(options);
	});
});

test.each([
	['list --pasword=hunter2', 'Unknown flag --pasword.'],
	['list --pasword hunter2', 'Unknown flag --pasword.'],
	['list --passwordhunter2', 'Unknown flag --password…'],
	['list --seedhunter2', 'Unknown flag --seed…'],
	['list --jwthunter2', 'Unknown flag --jwt…'],
	['list -phunter2', 'Unknown flag -p.'],
	['list --constructor=hunter2', 'Unknown flag'],
	['list --expect hunter2', '--expect is not for list, only for prompt'],
	['demo -s hunter2', '--server is not for demo'],
	['list --password', '--password needs a value'],
	['list --password=', '--password needs a value'],
	['list --server ', '--server needs a value'],
	['prompt --attach= hunter2', '--attach needs a value'],
	['prompt a --attach --json', '--attach needs a value'],
	['list --no-server', 'Unknown flag --no-server.'],
	['list --json.a=hunter2', 'Unknown flag --json'],
	['prompt a --saveTo hunter2', 'Unknown flag --saveTo.'],
	['list --context a --context hunter2', 'only once'],
	['list --password -hunter2', 'starts with a dash'],
	['list --json=hunter2', 'takes no value'],
	['list -s hunter2 --server hunter2', 'only once'],
	['whoami hunter2', 'whoami takes no arguments'],
	['list a hunter2', 'Too many arguments'],
	['promt a hunter2', 'Unknown command'],
])('refuses %s', async (line, message) => {
	const refusal = await refusalOf(() => parse(line));
	expect(refusal).toContain(message);
	expect(refusal).not.toContain('hunter');
});

// The command is found before its flags are known.
test('a flag that commands share has one shape', () => {
	const all = commands.flatMap(({flags}) => Object.entries(flags));
	const shapes = new Set(
		all.map(([name, {value, isRepeatable, short}]) => `${name} ${!value} ${isRepeatable} ${short}`),
	);
	expect(shapes.size).toBe(new Set(all.map(([name]) => name)).size);
});

describe('host settings', () => {
	const settings = async (line: string, env = {}) => hostSettingsFrom(parse(line).flags, env, new TrustedKeys());

	test('come from flags, then from the most specific variable', async () => {
		const {user} = newUser();
		const env = {SYNADIA_HUMAN_OWNER: '', SYNADIA_OWNER: 'b', NATS_AGENT_OWNER: 'c', NATS_AGENT_NAME: 'n'};
		expect(await settings('host', {...env, NATS_MIN_SENDER_TRUST: 'signed'})).toEqual({
			owner: 'b',
			name: 'n',
			trusted: expect.any(TrustedKeys),
			minSenderTrust: 'signed',
			allow: [],
			operators: [],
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
		const bad = ['--owner a.b', '--name a/b', `--name ${seed}`, `--allow ${seed}`, '--allow #UABC', '--heartbeat 0.5'];
		for (const line of [...bad, '--heartbeat 0', '--answer-within 9999999', '--min-sender-trust most']) {
			const [flag = '', value = ''] = line.split(' ');
			expect(await refusalOf(() => settings(line))).toContain(flag);
			expect(await refusalOf(() => settings(line))).not.toContain(` ${value}`);
		}

		await expect(settings('host', {SYNADIA_NAME: '*'})).rejects.toThrow('SYNADIA_NAME');
	});
});
