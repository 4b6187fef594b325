import {expect, test} from 'vitest';
import {command} from '../../support/console.js';
import {working} from '../run/support.js';
import {deliberately, inRepository, numbered} from './support.js';

async function comment(ui, place, text) {
	ui.type('c');
	await ui.waitFor(`comment on ${place}`);
	ui.type(text);
	ui.press('enter');
	await ui.waitFor(`✎ ${text}`);
}

test.concurrent('/diff shows the folder against HEAD, and comments go as one prompt with their lines', async () => {
	const blanks = {27: '', 28: '', 29: ''};
	const {main, run} = inRepository({'a.txt': numbered(40, blanks)});
	main.write({'a.txt': numbered(40, {...blanks, 2: 'second', 30: 'thirtieth'}), 'new.txt': 'fresh\n'});
	const ui = run([], {cols: 80, rows: 24});
	await ui.waitFor('works in');
	await command(ui, 'diff');
	await ui.waitFor('+second');
	ui.type('j');
	await comment(ui, 'a.txt:2 (removed)', 'Why did this go?');
	ui.type('/thirt');
	ui.press('enter');
	await comment(ui, 'a.txt:30', 'Costs $& more');
	ui.type(']');
	await comment(ui, 'new.txt', 'Name it better');
	await deliberately(ui, 'enter');
	await ui.waitFor('Heard: At a.txt:2 (removed)');
	expect(ui.screen()).toMatch(/At a\.txt:30\b.*\n.*thirtieth.*\n.*Costs \$& more/);
	expect(main.git('status', '--short')).toBe(' M a.txt\n?? new.txt');
});

test.concurrent('a comment can be changed, and closing the diff leaves it in the draft', async () => {
	const {main, run} = inRepository(null);
	main.write({'a.txt': Buffer.from('caf\xe9 \x1b[8mhidden\n', 'latin1'), image: '\0'});
	const ui = run([], {cols: 160});
	await ui.waitFor('works in');
	await command(ui, 'diff');
	await ui.waitFor('+caf‹\\xE9› ␛[8mhidden');
	expect(ui.screen()).toContain('1 binary file cannot be shown');
	await comment(ui, 'a.txt:1', 'First');
	ui.type('c thought');
	ui.press('enter');
	await ui.waitFor('✎ First thought');
	ui.type('q');
	await ui.waitFor('At a.txt:1');
	expect(ui.screen().match(/First.*?\b\w*/g)).toHaveLength(1);
	expect(ui.screen()).not.toContain('Heard');
});

test.concurrent('/diff says when nothing has changed, and when there is no git', async () => {
	const [clean, bare] = [inRepository({'a.txt': ''}).run(), working('claude').run()];
	for (const ui of [clean, bare]) {
		await ui.waitFor('works in');
		await command(ui, 'diff');
	}

	await clean.waitFor('Nothing has changed');
	await bare.waitFor('Cannot run git');
});

test.concurrent('a search in a diff steps through its matches in both directions', async () => {
	const {main, run} = inRepository({'a.txt': numbered(20)});
	main.write({'a.txt': numbered(20, {3: 'needle', 15: 'Needle'})});
	const ui = run();
	await ui.waitFor('works in');
	await command(ui, 'diff');
	await ui.waitFor('+needle');
	ui.type('/needle');
	ui.press('enter');
	ui.type('nn');
	await ui.waitFor('No further match for "needle" below');
	await comment(ui, 'a.txt:15', 'The second');
	ui.type('N');
	await comment(ui, 'a.txt:3', 'The first');
});
