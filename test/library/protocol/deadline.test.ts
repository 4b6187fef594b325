import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {Deadline} from '../../../source/library/protocol/deadline.js';

const hourMs = 3_600_000;

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test('it passes while the machine sleeps, and is enforced before any timer runs', () => {
	const onPassed = vi.fn();
	const deadline = new Deadline(hourMs, onPassed);
	vi.setSystemTime(Date.now() + 8 * hourMs);
	expect([deadline.hasPassed, onPassed.mock.calls.length]).toEqual([true, 0]);
	Deadline.enforceAll();
	expect(onPassed).toHaveBeenCalledOnce();
	vi.setSystemTime(Date.now() - 8 * hourMs);
	expect(deadline.hasPassed).toBe(true);
	vi.advanceTimersByTime(2 * hourMs);
	expect(onPassed).toHaveBeenCalledOnce();
});

test('a sleep is noticed within a second of waking', () => {
	const onPassed = vi.fn();
	new Deadline(hourMs, onPassed);
	vi.setSystemTime(Date.now() + 8 * hourMs);
	vi.advanceTimersByTime(1000);
	expect(onPassed).toHaveBeenCalledOnce();
});

test('setting the clock back does not extend it', () => {
	const onPassed = vi.fn();
	const deadline = new Deadline(5000, onPassed);
	vi.setSystemTime(Date.now() - hourMs);
	vi.advanceTimersByTime(4000);
	expect(deadline.leftMs).toBe(1000);
	vi.advanceTimersByTime(1000);
	expect(onPassed).toHaveBeenCalledOnce();
});

test('one that is stopped, or has no end, never calls and leaves no timer', () => {
	const onPassed = vi.fn();
	new Deadline(10, onPassed).stop();
	new Deadline(Number.POSITIVE_INFINITY, onPassed);
	expect(vi.getTimerCount()).toBe(0);
	vi.advanceTimersByTime(hourMs);
	expect(onPassed).not.toHaveBeenCalled();
});
