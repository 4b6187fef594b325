import {expect, onTestFinished, test, vi} from 'vitest';
import {rationed} from '../../../source/core/programs/log.js';

test('refusals past the ration are counted, and the next period starts afresh', () => {
	vi.useFakeTimers();
	onTestFinished(() => void vi.useRealTimers());
	const lines: string[] = [];
	const log = rationed(line => lines.push(line));
	for (let index = 1; index <= 1000; index++) log(`line ${index}`);
	vi.advanceTimersByTime(10_000);
	log('later');
	vi.advanceTimersByTime(60_000);
	expect(lines.slice(19)).toEqual(['line 20', 'Refused 980 more requests in the last 10 s.', 'later']);
});
