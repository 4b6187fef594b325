import fc from 'fast-check';
import {expect, test} from 'vitest';
import {Figures} from '../../../source/core/fleet/figures.js';
import {Meter} from '../../../source/core/fleet/meter.js';
import {sweepPeriodMs} from '../../../source/core/fleet/poller.js';
import {decodeStats, sumOf} from '../../../source/core/fleet/stats.js';
import {compact, errorsText, meanText, uptimeText} from '../../../source/core/fleet/wording.js';
import {check} from '../../support/property.js';
import {statsReply} from '../../support/stats.js';

const decode = (prompt, fields) => decodeStats(Buffer.from(statsReply('i', prompt, fields)))?.stats;
const instance = (instanceId, liveness = 'online') => ({agent: {instanceId}, liveness});

test('only the prompt endpoint counts, and what is missing is not zero', () => {
	expect(decode({num_requests: 4, num_errors: 1, average_processing_time: 25e7, last_error: 'boom'})).toEqual({
		requests: 4,
		errors: 1,
		averageMs: 250,
		lastError: 'boom',
		started: Date.UTC(2026, 0, 2, 3, 4, 5),
	});
	expect(decode({num_requests: 4, average_processing_time: 0}, {started: '0001-01-01T00:00:00Z'})).toEqual({
		requests: 4,
	});
	for (const num_requests of [undefined, -1, 1.5, 1e300, '7', null]) expect(decode({num_requests})).toBeUndefined();
	expect([errorsText({requests: 4}), errorsText({requests: 0, errors: 0}), errorsText()]).toEqual(['-', '-', '-']);
});

test('no reply can make a figure that is not a plain, short text', () => {
	const junk = fc.oneof(fc.jsonValue(), fc.double(), fc.maxSafeInteger(), fc.nat());
	const prompt = fc.record({
		num_requests: fc.oneof(fc.maxSafeNat(), junk),
		num_errors: junk,
		average_processing_time: junk,
		last_error: junk,
	});
	const started = fc.oneof(junk, fc.date({noInvalidDate: true}));
	check(
		fc.property(fc.array(fc.tuple(prompt, started), {maxLength: 3}), replies => {
			const stats = sumOf(replies.flatMap(([each, started]) => decode(each, {started}) ?? []));
			const texts = [compact(stats?.requests ?? 0), errorsText(stats), meanText(stats), uptimeText(stats, Date.now())];
			for (const text of texts) expect(text).toMatch(/^(-|<?[\d.:]{1,6}[a-zA-Z%]{0,2})$/);
		}),
	);
});

test('rounding never hides an error or a success', () => {
	const shares = [0, 1, 500, 9999, 10_000, 20_000].map(errors => errorsText({requests: 10_000, errors}));
	expect(shares).toEqual(['0%', '<1%', '5%', '99%', '100%', '100%']);
	expect([0, 9999, 10_000, 9_999_999, 10_000_000].map(compact)).toEqual(['0', '9999', '10k', '9999k', '10M']);
});

test('instances add up, with the mean weighted by their requests', () => {
	const all = [
		{requests: 1, errors: 1, averageMs: 100, started: 5, lastError: 'rare'},
		{requests: 3, errors: 2, averageMs: 500, started: 2, lastError: 'common'},
		{requests: 6},
	];
	expect(sumOf(all)).toEqual({requests: 10, errors: 3, averageMs: 400, started: 2, lastError: 'common'});
});

test('failing follows the latest prompts, however long the past', () => {
	const meter = new Meter();
	const after = (requests, errors) => meter.take({requests, errors}, 0) && meter.isFailing;
	expect([after(1000, 0), after(1001, 1), after(1006, 6), after(1006, 6), after(1012, 6)]).toEqual([
		false,
		false,
		true,
		true,
		false,
	]);
	expect([after(2, 2), after(0, 0)]).toEqual([true, false]);
});

test('totals never fall, through a reset, a restart and a lapse in the error count', () => {
	const figures = new Figures();
	const [first, second] = [instance('a', 'offline'), instance('b')];
	figures.take(first, {requests: 100, errors: 10}, 0);
	figures.take(first, {requests: 101}, 5000);
	figures.take(first, {requests: 102, errors: 10}, 10_000);
	figures.take(first, {requests: 3, errors: 1}, 15_000);
	figures.take(second, {requests: 2, errors: 0}, 20_000);
	expect(figures.totals).toEqual({requests: 107, errors: 11});
	expect(figures.summarise([first, second])).toEqual({requests: 2, errors: 0, isFailing: false});
	figures.take(second, undefined, 25_000);
	expect(figures.summarise([first, second])).toBeUndefined();
});

test('the graph shows what came between readings, and nothing of the time before', () => {
	const figures = new Figures();
	const one = instance('a');
	for (const [at, requests] of [
		[100_000, 5000],
		[110_000, 5000],
		[130_000, 5030],
	]) {
		figures.take(one, {requests}, at);
	}

	expect(figures.history(8)).toEqual([...Array(5).fill(undefined), 0, 15, 15]);
	expect(figures.summarise([one]).rate).toBe(60);
});

test('restarts leave only a few instances behind', () => {
	const figures = new Figures();
	const all = Array.from({length: 100}, (_, number) => instance(`i${number}`));
	for (const each of all) {
		figures.take(each, {requests: 1}, 0);
		figures.tidy([each]);
	}

	expect(all.filter(each => figures.statsOf(each))).toEqual(all.slice(-9));
	expect(figures.totals.requests).toBe(100);
});

test('sweeps back off as the fleet grows', () => {
	expect([10, 1000, 10_000].map(sweepPeriodMs)).toEqual([5000, 5000, 50_000]);
});

test('a long gap between readings draws no graph, and leaves the rate at the next reading', () => {
	const figures = new Figures();
	const one = instance('a');
	figures.take(one, {requests: 0}, 0);
	figures.take(one, {requests: 600}, 600_000);
	expect([figures.summarise([one])?.rate, figures.history(2)]).toEqual([60, [undefined, undefined]]);
	figures.take(one, {requests: 600}, 605_000);
	expect([figures.summarise([one])?.rate, figures.history(2)]).toEqual([0, [undefined, 0]]);
});
