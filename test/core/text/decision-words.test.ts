import {expect, test} from 'vitest';
import {decisionIn} from '../../../source/core/text/decision-words.js';

test.each([
	['approve', ['y', 'yes', 'Yes.', 'approve', 'APPROVED!', ' approved \n']],
	['reject', ['n', 'No!', 'reject', 'Rejected.']],
	[undefined, ['', 'yes?', 'yes, but later', 'not approved', 'approve\nno', 'yes...', 'ok']],
])('the decision is %s for %j', (decision, answers) => {
	expect(answers.map(decisionIn)).toEqual(answers.map(() => decision));
});
