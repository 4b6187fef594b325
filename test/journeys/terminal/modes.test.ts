import {expect, test} from 'vitest';
import {startChat} from '../../support/chat.js';
import {send} from '../../support/console.js';

test.concurrent.each([
	['on', '\x1b[?1007;1$y', 'h'],
	['off', '\x1b[?1007;2$y', 'l'],
	['on, without saying so', '', 'h'],
])('a terminal that cannot save modes gets its wheel back as it was: %s', async (_name, answer, last) => {
	const {ui} = await startChat();
	expect(ui.raw()).toMatch(/\x1b\[\?1007\$p.*\x1b\[\?1007l/);
	ui.write(answer);
	send(ui, '/quit');
	await ui.exited;
	expect(
		ui
			.raw()
			.match(/(?<=\x1b\[\?1007)[hl]/g)
			?.at(-1),
	).toBe(last);
});

test.concurrent('DEV=true changes nothing, and still reaches the editor', async () => {
	const {ui} = await startChat({env: {DEV: 'true', VISUAL: 'edit() { echo "DEV is $DEV" > "$1"; }; edit'}});
	expect(ui.raw()).toMatch(/^\x1b\[22;0t/);
	ui.press('ctrl+g');
	await ui.waitFor('> DEV is true');
	expect(ui.raw()).not.toMatch(/devtools/i);
});
