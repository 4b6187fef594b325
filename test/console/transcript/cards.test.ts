import {expect, test} from 'vitest';
import {QueryPart} from '../../../source/console/transcript/query-part.js';
import {search} from '../../../source/console/transcript/search.js';
import {encodeActivity} from '../../../source/library/protocol/activity.js';
import {plain} from '../../../source/tui/text/style.js';
import {Viewport} from '../../../source/tui/viewport.js';
import {setUp} from '../../core/history/support.js';
import {addTurn, exported, onScreen, startTurn, transcriptOf} from './support.js';

const status = text => ({type: 'status', text});
const use = input => status(encodeActivity({type: 'tool_use', id: '1', name: 'Tool', input}));
const result = (output, isError = false, more = {}) =>
	status(encodeActivity({type: 'tool_result', id: '1', output, isError, ...more}));
const question = text => ({type: 'query', query: 0, text});
const answer = (text, outcome = 'sent') => ({type: 'answer', query: 0, outcome, text});
const numbered = (count, mark = '') => Array.from({length: count}, (_, index) => `${mark}line ${index + 1}`).join('\n');
const diffOf = count => `--- /dev/null\n+++ b/a.txt\n@@ -0,0 +1,${count} @@\n${numbered(count, '+')}`;
const closed = history => transcriptOf(history, {showsTools: false});

function screenOf(...events) {
	const transcript = closed();
	addTurn(transcript, undefined, ...events);
	return onScreen(transcript, 60);
}

test('a closed card shows the start of a diff and the end of an output, and counts the rest', () => {
	const edit = screenOf(use({path: 'a.txt', diff: `${diffOf(40)}\n`}), result('Written.'));
	expect(edit).toMatch(/✓ Tool a.txt\n {2}│ @@ .*\+line 13\n {2}… 27 more lines · \+40 -0 in all/s);
	expect(screenOf(use({command: 'make'}), result(numbered(10)))).toMatch(
		/… 6 earlier lines.*\n {2}│ line 7\n.*line 10/s,
	);
	expect(screenOf(use({path: 'a.txt'}), result('its content'))).not.toContain('its content');
});

test('an edit that failed shows why, and not a diff that was never applied', () => {
	const screen = screenOf(use({path: 'a.txt', diff: diffOf(2)}), result('No such file', true));
	expect(screen).toMatch(/✗ Tool a.txt\n {2}│ No such file/);
	expect(screen).not.toContain('+line');
});

test('a question is whole until its answer is sent, and then folds into the card that repeats it', async () => {
	const transcript = closed();
	const log = startTurn(transcript);
	log.add(use({path: 'a.txt', diff: `${diffOf(2)}\n`}));
	log.add(question(`Create a.txt in /shop?\n\n${diffOf(2)}\n\nAnswer yes or no.`));
	expect(onScreen(transcript).match(/\+line 2|Create a.txt/g)).toEqual(['Create a.txt', '+line 2']);
	log.add(answer('yes'));
	expect(onScreen(transcript)).toMatch(/a.txt · you answered yes\n.*\+line 2/s);
	expect(onScreen(transcript)).not.toContain('/shop');
	expect(exported(transcript)).toContain('Create a.txt in /shop?');
	expect(await search(transcript, {needle: '/shop', direction: -1, start: 'window', isWanted: () => true})).toBe(true);
	expect(onScreen(transcript)).toContain('Create a.txt in /shop?');
});

test.each([
	['asks for more than the card shows', 'Run?\n\nls; rm -r build\n\nAnswer yes or no.', 'sent'],
	['was not delivered', 'Run?\n\nls\n\nAnswer yes or no.', 'not delivered'],
])('a question that %s stays whole', (_, text, outcome) => {
	expect(screenOf(use({command: 'ls'}), question(text), answer('yes', outcome))).toContain('Answer yes or no.');
});

test('the latest plan is a checklist, also from history, and earlier ones are a line each', () => {
	const {open} = setUp();
	const history = open();
	const plans = ['[ ] Read\n[ ] Fix\n[ ] Test', '[>] Read\n[ ] Fix\n[ ] Test', '[x] Read\n[>] Fix\n[ ] Test'];
	const [first, second, third] = plans.map(steps => status(`plan:\n${steps}`));
	addTurn(closed(history), history, first, second, 'Reading.', third);
	history.close();
	const transcript = closed(open());
	transcript.open();
	expect(onScreen(transcript)).toMatch(
		/\d\nplan · 0 of 3 done\nReading.\nplan · 1 of 3 done\n {2}✓ Read\n {2}▸ Fix\n {2}○ Test/,
	);
});

test('a failed command shows its exit code, the first failure and the summary', () => {
	const output = `✔ handles an error\n${numbered(20)}\nAssertionError: 1 is not 2\n${numbered(30, 'later ')}\nTests: 9`;
	expect(screenOf(use({command: 'npm test'}), result(output, true, {exitCode: 1}))).toMatch(
		/✗ Tool npm test · exit 1\n {2}⋮ AssertionError.*later line 3\n {2}⋮ later line 24\n.*Tests: 9\n {2}… 41 more lines/s,
	);
});

test('a call has no tick if it ran unasked, or if it may have failed', () => {
	expect(screenOf(use({path: 'a'}), result('', false, {caveat: 'unasked'}))).toContain('! Tool a · ran without asking');
	expect(screenOf(use({command: 'make'}), result('', false, {caveat: 'no exit code'}))).toContain(
		'• Tool make · exit code unknown',
	);
	const output = `Error: no rule\n${numbered(20)}`;
	expect(screenOf(use({command: 'make'}), result(output, false, {caveat: 'no exit code'}))).toContain('no rule');
});

test('a turn that edited files ends with them, in place of the time to its first token', () => {
	const screen = screenOf('Done.', status('files edited: a.py +3 -1, b c.py +1'));
	expect(screen).toMatch(/Done.\nedited a.py \+3 -1, b c.py \+1\ntook /);
});

const plan = '# Tidy\n\n- **Move** `a`\n- rm *.log and *.tmp';

test('a plan is formatted, once, and any other question is not', () => {
	const card = status(encodeActivity({type: 'tool_use', id: '1', name: 'Plan', input: {title: 'Tidy', plan}}));
	const asked = question(`Go ahead with this plan?\n\n${plan}\n\nAnswer yes or no.`);
	for (const screen of [screenOf(card, asked), screenOf(card, asked, answer('yes'), result(''))]) {
		expect(screen.match(/Move .?a/g)).toHaveLength(1);
		expect(screen).toContain('rm *.log and *.tmp');
	}

	expect(screenOf(question(`Run this?\n\n${plan}`))).toContain('- **Move** `a`');
});

function waiting(text: string) {
	const part = new QueryPart(0, text, 0, false, {now: 0, showsTools: false, height: 20}, {
		query: {prompt: text},
		state: 'waiting',
		isWaiting: true,
	} as never);
	const viewport = new Viewport({blocks: () => part.blocks});
	return {part, viewport, paint: (height: number) => plain(viewport.window(60, height).join('\n'))};
}

test('a long question names its file at its end too, until it is opened', () => {
	const text = `Create a.txt in /shop?\n\n${diffOf(40)}`;
	const {part, paint} = waiting(text);
	expect(paint(10)).toMatch(/\+line 40\n┃ asks · .* \^O to answer\n┃ Create a.txt in \/shop\?$/);
	part.isOpen = true;
	expect(paint(10)).not.toContain('Create');
	expect(waiting('Run?\n\nls').paint(10).match(/Run/g)).toHaveLength(1);
});

test('a formatted plan counts as read only once all of it has been on screen', () => {
	const {part, paint} = waiting(`Go ahead with this plan?\n\n${`${plan}\n\n\`\`\`\nx\n\`\`\`\n\n`.repeat(10)}End.`);
	paint(10);
	expect(part.review.unseenCount).toBeGreaterThan(50);
	paint(200);
	expect(part.review.unseenCount).toBe(0);
});
