import {expect, test} from 'vitest';
import {Notices} from '../../../source/console/state/notices.js';

test('a dismissed problem stays away, and does not hide a different one', () => {
	const notices = new Notices(() => {});
	notices.raise('host', 'first');
	notices.dismissProblems();
	notices.raise('host', 'first');
	expect(notices.problems).toEqual([]);
	notices.raise('host', 'second');
	expect(notices.problems).toEqual(['second']);
});
