import fc from 'fast-check';
import {expect, test} from 'vitest';
import {decodeActivity} from '../../../source/library/protocol/activity.js';
import {decodeAgent} from '../../../source/library/protocol/agent.js';
import {decodeChunk, encodeError, encodeQuery, encodeResponse} from '../../../source/library/protocol/chunks.js';
import {decodeBase64, decodeEnvelope, encodeEnvelope} from '../../../source/library/protocol/envelope.js';
import {ProtocolError, RequestRejectedError} from '../../../source/library/protocol/failure.js';
import {decodeHeartbeat} from '../../../source/library/protocol/heartbeat.js';
import {isObject, parseObject, toBytes} from '../../../source/library/protocol/json.js';
import {formatSize, parseSize} from '../../../source/library/protocol/sizes.js';
import {isAnswerable, isToken, toToken} from '../../../source/library/protocol/subjects.js';
import {check} from '../../support/property.js';

const junk = fc.jsonValue({maxDepth: 2});
const text = fc.string({unit: 'binary', minLength: 1, maxLength: 400, size: 'max'});
const bytes = fc.uint8Array().map(array => Buffer.from(array));
const files = fc.array(fc.record({filename: text, content: bytes}), {maxLength: 3});
const mostly = (good: fc.Arbitrary<unknown>) => fc.oneof({arbitrary: good, weight: 6}, junk);
const word = mostly(fc.stringMatching(/^[a-z]{1,6}$/));
const listed = mostly(fc.array(mostly(fc.record({filename: word, content: mostly(fc.base64String())}))));

/** Messages that are nearly right reach deeper into a decoder than noise does. */
const nearly = (shape: Record<string, fc.Arbitrary<unknown>>) =>
	fc.oneof({arbitrary: mostly(fc.record(shape)).map(value => toBytes(JSON.stringify(value))), weight: 6}, bytes);

const holds = (...parts: unknown[]) => check((fc.property as (...all: unknown[]) => unknown)(...parts));

test('parseObject gives an object or nothing', () => {
	holds(nearly({a: junk}), data => parseObject(data) === undefined || isObject(parseObject(data)));
});

test('base64 round-trips, and nothing but the padded standard form passes', () => {
	holds(bytes, data => data.equals(decodeBase64(data.toString('base64')) as Uint8Array));
	const standard = /^(?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/;
	holds(fc.stringMatching(/^[aG/+=\n -]{0,8}$/), value => standard.test(value) === (decodeBase64(value) !== undefined));
});

test('any prompt survives the wire, one that looks like JSON too', () => {
	holds(fc.constantFrom('', '{', ' \n{', '\ufeff'), text, files, (start, rest, attachments) => {
		const prompt = start + rest;
		expect(decodeEnvelope(encodeEnvelope({prompt, attachments}))).toEqual({prompt, attachments, extras: {}});
	});
});

test('any request is a prompt or a protocol error', () => {
	holds(nearly({prompt: word, attachments: listed, other: junk}), data => {
		try {
			return decodeEnvelope(data).prompt.length > 0;
		} catch (error) {
			return error instanceof ProtocolError;
		}
	});
});

test('any message is a well-typed chunk', () => {
	const type = mostly(fc.constantFrom('response', 'status', 'query'));
	const data = fc.oneof(
		word,
		fc.record({text: word, id: word, prompt: word, reply_subject: word, attachments: listed}),
	);
	const names = fc.constantFrom('Nats-Service-Error', 'Nats-Service-Error-Code', 'Trace');
	const headers = fc.option(fc.dictionary(names, fc.array(fc.string())), {nil: undefined, freq: 2});
	holds(nearly({type, data}), headers, (data, headers) => {
		const chunk = decodeChunk({data, headers});
		expect(chunk.type === 'end').toBe(data.length === 0 && !headers);
		for (const key of ['text', 'status', 'id', 'prompt', 'replySubject'])
			if (key in chunk) expect(chunk[key]).toBeTypeOf('string');
		if (chunk.type === 'error') expect(chunk.error.code).toBeLessThan(1000);
	});
});

test('a response is split to fit, between characters, and joins up again', () => {
	holds(text, fc.integer({min: 48, max: 300}), (whole, limit) => {
		const chunks = encodeResponse(whole, [], limit);
		const texts = chunks.map(data => (decodeChunk({data}) as {text: string}).text);
		return (
			texts.join('') === whole && texts.every(each => each.isWellFormed()) && chunks.every(each => each.length <= limit)
		);
	});
});

test('a query round-trips', () => {
	holds(fc.record({id: text, replySubject: text, prompt: text, attachments: files}), query => {
		expect(decodeChunk({data: encodeQuery(query, 1e6)})).toMatchObject(query);
	});
});

test('an error has one-line headers and fits with them', () => {
	holds(text, fc.integer({min: 100, max: 3000}), (message, limit) => {
		const {headers, data} = encodeError(new RequestRejectedError(403, `a\r\n${message}`), limit);
		const lines = Object.entries(headers).map(pair => pair.join(': '));
		expect(lines.join('')).not.toMatch(/[\r\n]/);
		expect(Buffer.byteLength(['NATS/1.0', ...lines, '', ''].join('\r\n')) + data.length).toBeLessThanOrEqual(limit);
	});
});

test('any discovery reply is a well-typed agent or nothing', () => {
	const metadata = mostly(fc.record({agent: word, owner: word, session: word, protocol_version: word}));
	const endpoint = fc.record({
		name: mostly(fc.constant('prompt')),
		subject: word,
		metadata: mostly(fc.record({max_payload: word})),
	});
	const endpoints = mostly(fc.array(mostly(endpoint)));
	holds(nearly({name: mostly(fc.constant('agents')), id: word, description: word, metadata, endpoints}), data => {
		const agent = decodeAgent(data);
		if (!agent) return true;
		const subjects = agent.endpoints.flatMap(each => [each.subject, ...Object.values(each.metadata)]);
		const texts = [
			agent.agent,
			agent.owner,
			agent.name,
			agent.description,
			...Object.values(agent.metadata),
			...subjects,
		];
		return isToken(agent.instanceId) && texts.every(each => typeof each === 'string');
	});
});

test('any heartbeat has a usable interval, or is nothing', () => {
	holds(nearly({agent: word, owner: word, instance_id: word, ts: word, interval_s: mostly(fc.double())}), data => {
		const beat = decodeHeartbeat(data);
		return (
			!beat || (typeof beat.instanceId === 'string' && beat.intervalSeconds > 0 && beat.intervalSeconds < Infinity)
		);
	});
});

test('any status is an activity, and prose stays as it is', () => {
	const fields = mostly(fc.record({id: word, name: word, output: word, turn_cost_usd: mostly(fc.nat())}));
	holds(fc.constantFrom('tool_use', 'tool_result', 'cost', 'plan'), fields, (prefix, value) => {
		const status = `${prefix}:${JSON.stringify(value)}`;
		const activity = decodeActivity(status);
		return activity.type === 'progress' ? activity.text === status : activity.type === prefix;
	});
});

test('sizes round-trip, and other text is a number or nothing', () => {
	holds(
		fc.integer({min: 1}),
		fc.constantFrom(1, 1024, 1024 ** 2),
		(count, unit) => parseSize(formatSize(count * unit)) === count * unit,
	);
	holds(fc.stringMatching(/^[\dKMGBkb .-]{0,5}$/), value => (parseSize(value) ?? 0) >= 0);
});

test('an answerable subject is plain, and any name gives a token or nothing', () => {
	holds(
		fc.stringMatching(/^[ab$*>. \r\n]{0,5}$/),
		subject => !isAnswerable(subject) || !/^$|^[$.]|[*>\s]|\.\.|\.$/.test(subject),
	);
	holds(text, name => toToken(name) === '' || isToken(toToken(name)));
});
