import {afterEach, beforeEach, expect, test, vi} from 'vitest';
import {Alerts} from '../../../source/tui/terminal/alerts.js';
import {copySequence} from '../../../source/tui/terminal/clipboard.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

function setUp(env = {}) {
	const written: string[] = [];
	return {written, alerts: new Alerts('agent-console', sequence => written.push(sequence), env)};
}

test('sets the title only when the count changes', () => {
	const {alerts, written} = setUp();
	for (const count of [0, 2, 2]) alerts.setWaiting(count);
	expect(written).toEqual(['\x1b]2;agent-console\x1b\\', '\x1b]2;(2 waiting) agent-console\x1b\\']);
});

test('remote text can neither end a notification nor command the terminal', () => {
	const {alerts, written} = setUp();
	alerts.notify('4;1\x07\x1b[2J\n');
	expect(written).toEqual(['\x07\x1b]9;agent-console: 4;1  [2J \x1b\\']);
});

test('rings inside tmux and notifies through it', () => {
	const {alerts, written} = setUp({TMUX: 'set'});
	alerts.notify('hi');
	expect(written).toEqual(['\x07\x1bPtmux;\x1b\x1b]9;agent-console: hi\x1b\x1b\\\x1b\\']);
});

test.each([
	[20, 2],
	[0, 1],
])('20 arrivals, with %i still waiting, give %i alerts', (waiting, expected) => {
	const {alerts, written} = setUp();
	for (let index = 0; index < 20; index++) alerts.notify('asks');
	expect(written).toHaveLength(1);
	alerts.setWaiting(waiting);
	vi.runAllTimers();
	expect(written.filter(sequence => sequence.startsWith('\x07'))).toHaveLength(expected);
});

test('news that was held back still rings when nothing waits', () => {
	const {alerts, written} = setUp();
	for (const text of ['one', 'two', 'three']) alerts.notify(text, {isNews: true});
	vi.runAllTimers();
	expect(written.map(sequence => /: (.*)\x1b/.exec(sequence)[1])).toEqual(['one', 'two; three']);
});

test('copies with OSC 52', () => {
	expect(copySequence('日', {})).toBe('\x1b]52;c;5pel\x1b\\');
	expect(copySequence('日', {TMUX: 'set'})).toContain('\x1bPtmux;\x1b\x1b]52;c;5pel');
});
