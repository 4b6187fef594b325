import {readFileSync} from 'node:fs';
import {describe, expect, test} from 'vitest';
import {matchTarget} from '../../../source/core/bus/targets.js';
import {decodeActivity} from '../../../source/library/protocol/activity.js';
import {type Agent, decodeAgent, speaksOurVersion} from '../../../source/library/protocol/agent.js';
import {decodeChunk, encodeError} from '../../../source/library/protocol/chunks.js';
import {decodeBase64, decodeEnvelope, encodeEnvelope} from '../../../source/library/protocol/envelope.js';
import {ProtocolError, RequestRejectedError} from '../../../source/library/protocol/failure.js';
import {decodeHeartbeat} from '../../../source/library/protocol/heartbeat.js';
import {toBytes, toText} from '../../../source/library/protocol/json.js';
import {formatSize, parseSize} from '../../../source/library/protocol/sizes.js';
import {isAnswerable} from '../../../source/library/protocol/subjects.js';
import {hasShared, sharedPath} from '../../support/shared.js';

const json = (value: unknown) => toBytes(JSON.stringify(value));

function record(subject: string, metadata = {}, promptMetadata = {}) {
	const endpoints = [{name: 'prompt', subject, metadata: promptMetadata}];
	const all = {agent: 'openclaw', owner: 'me', protocol_version: '0.3', ...metadata};
	return decodeAgent(json({name: 'agents', id: 'one', metadata: all, endpoints})) as Agent;
}

test.skipIf(!hasShared)('base64 follows the shared vectors', () => {
	const {validToHex, invalid} = JSON.parse(readFileSync(sharedPath('vectors/base64.json'), 'utf8'));
	for (const [text, hex] of Object.entries(validToHex))
		expect(decodeBase64(text)).toEqual(Buffer.from(`${hex}`, 'hex'));
	for (const text of invalid) expect(decodeBase64(text), text).toBeUndefined();
});

describe('an envelope', () => {
	test.each(['[1]', '42', '  spaced  ', '\ufeff{', '\v{', '"quoted"'])('%j is plain text both ways', text => {
		expect(decodeEnvelope(toBytes(text)).prompt).toBe(text);
		expect(toText(encodeEnvelope({prompt: text}))).toBe(text);
	});

	test.each([
		'',
		'{not json',
		'\t\r\n {}',
		'{"prompt":""}',
		'{"prompt":7}',
		'{"prompt":"a","attachments":{}}',
		'{"prompt":"a","attachments":[{"content":""}]}',
		'{"prompt":"a","attachments":[{"filename":"f","content":"aGk"}]}',
	])('%j is malformed', text => {
		expect(() => decodeEnvelope(toBytes(text))).toThrow(ProtocolError);
	});

	test('keeps unknown fields, in an attachment too', () => {
		const fields = {prompt: 'a', trace: 1, attachments: [{filename: 'f', content: 'aGk=', mime: 'x'}]};
		const envelope = decodeEnvelope(json(fields));
		expect(envelope).toMatchObject({extras: {trace: 1}, attachments: [{extras: {mime: 'x'}}]});
		expect(JSON.parse(toText(encodeEnvelope(envelope)))).toEqual(fields);
	});
});

describe('a chunk', () => {
	const empty = new Uint8Array();

	test('ends the stream only if it is empty and has no headers', () => {
		expect(decodeChunk({data: empty}).type).toBe('end');
		expect(decodeChunk({data: empty, headers: {trace: ['1']}}).type).toBe('unknown');
		expect(decodeChunk({data: empty, headers: {'Nats-Service-Error': ['no']}})).toMatchObject({error: {code: 500}});
	});

	test('keeps its text when a file is damaged', () => {
		const data = json({type: 'response', data: {text: 'hi', attachments: [{filename: 'f', content: '!'}]}});
		expect(decodeChunk({data})).toEqual({type: 'response', text: 'hi', attachments: [], hasDamagedFile: true});
	});

	test('never carries a code that agents may not use', () => {
		const {headers} = encodeError(new RequestRejectedError(503 as 500, ''), 1000);
		expect(headers).toEqual({'Nats-Service-Error-Code': '500', 'Nats-Service-Error': 'internal_error'});
	});
});

describe('a record', () => {
	test('is named by the fifth token, or by its session under another subject', () => {
		expect(record('agents.prompt.oc.me.one', {session: 'default'}).address).toBe('openclaw/me/one');
		expect(record('custom.inbox', {session: 'work'}).address).toBe('openclaw/me/work');
	});

	test('takes an unknown trust level for signed', () => {
		expect(record('a.b').prompt?.minSenderTrust).toBe('any');
		expect(record('a.b', {}, {min_sender_trust: 'future'}).prompt?.minSenderTrust).toBe('signed');
	});

	test('is on our version by major and minor alone', () => {
		const versions = ['0.3', '0.3.1', '0.30', '0.2', '1.3'];
		expect(versions.filter(protocol_version => speaksOurVersion({protocol_version}))).toEqual(['0.3', '0.3.1']);
	});

	test('is found by address, abbreviation, subject or filter, and never as a neighbour', () => {
		const agents = ['prod', 'prod-old', 'test-old'].map(name => record(`agents.prompt.oc.me.${name}`));
		const names = (target: string) => matchTarget(agents, target).map(({name}) => name);
		for (const target of ['openclaw/me/prod', 'oc/me/prod', 'agents.prompt.oc.me.prod'])
			expect(names(target)).toEqual(['prod']);
		expect(names('OLD oc')).toEqual(['prod-old', 'test-old']);
		expect(names('openclaw/me/test')).toEqual([]);
	});
});

test('a heartbeat counts despite a malformed optional field, and not without an interval', () => {
	const beat = {agent: 'a', owner: 'o', instance_id: 'i', ts: 'any', interval_s: 0.5, endpoints: 7, load: 1};
	expect(decodeHeartbeat(json(beat))).toEqual({instanceId: 'i', ts: 'any', intervalSeconds: 0.5, extras: {load: 1}});
	for (const interval_s of [0, -1, '30', null]) expect(decodeHeartbeat(json({...beat, interval_s}))).toBeUndefined();
});

test('sizes are powers of 1024, written in the largest exact unit', () => {
	expect(['1mb', '2KB', '1.5MB', '7'].map(parseSize)).toEqual([1_048_576, 2048, undefined, undefined]);
	expect([1_048_576, 1_000_000].map(formatSize)).toEqual(['1MB', '1000000B']);
});

test("a tool's input keeps every digit of a huge ID", () => {
	const input = String.raw`{"id":1234567890123456789,"n":3,"x":0.1234567890123456,"s":"\" 1234567890123456789"}`;
	expect(decodeActivity(`tool_use:{"name":"Delete","input":${input}}`)).toMatchObject({
		input: {id: '1234567890123456789', n: 3, x: 0.1234567890123456, s: '" 1234567890123456789'},
	});
});

test('a status is a tool call, a result, a cost, or else prose', () => {
	const statuses = [
		'tool_use:{"id":"1","name":"Read","input":{}}',
		'tool_result:{"tool_use_id":"1","output":"ok","is_error":true}',
		'cost:{"turn_cost_usd":0.1}',
		'tool: echo',
		'cost:{broken',
	];
	expect(statuses.map(status => decodeActivity(status).type)).toEqual([
		'tool_use',
		'tool_result',
		'cost',
		'progress',
		'progress',
	]);
});

test.each(['', 'a.*', 'a.>', 'a b', 'a\r\nPUB', 'a..b', '$SYS.x', 'agents.prompt.a.b.c', 'a'.repeat(2000)])(
	'unsafe subject %# cannot be answered on',
	subject => expect(isAnswerable(subject)).toBe(false),
);

test('only the major and minor version count', () => {
	const speaks = (protocol_version: string) => speaksOurVersion({protocol_version});
	expect(['0.3', '0.3.1', '0.3-rc1', '0.3.0-draft', ' 0.3 '].filter(each => !speaks(each))).toEqual([]);
	expect(['0.30', '0.2-0.3', '10.3', '0.3rc1', '0', ''].filter(speaks)).toEqual([]);
});
