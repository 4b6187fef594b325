import fs from 'node:fs';
import fc from 'fast-check';
import {render} from 'ink-testing-library';
import {expect, test, vi} from 'vitest';
import {Router} from '../../../source/console/actions/router.js';
import {App} from '../../../source/console/state/app.js';
import {Console} from '../../../source/console/views/console.js';
import {layoutOf} from '../../../source/console/views/layout.js';
import {TrustedKeys} from '../../../source/core/trust/trusted-keys.js';
import {resolveSettings} from '../../../source/library/connection/settings.js';
import {plain} from '../../../source/tui/text/style.js';
import {widthOf} from '../../../source/tui/text/width.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';
import {mockAgent} from '../../support/mock-agent.js';
import {startServer} from '../../support/nats.js';
import {check} from '../../support/property.js';

const nothing = () => {};

async function setUp() {
	const server = await startServer();
	const agent = await mockAgent(server, {agent: 'claude-code', name: 'api'});
	const settings = resolveSettings({server: server.url, env: {}, noContext: true});
	vi.stubEnv('XDG_STATE_HOME', temporaryFolder());
	const options = {settings, host: {allow: []}, trusted: new TrustedKeys(), keepsHistory: true, label: 'prod'};
	const app = new App({...options, changed: nothing, alert: nothing, announce: nothing, onHostRefused: nothing});
	afterTest(() => app.close());
	await app.bus.open();
	const router = new Router(app, {hasMouse: true, copy: nothing, quit: nothing, redraw: nothing, suspend: nothing});
	const view = render(null);
	afterTest(view.unmount);
	const press = (...names) => {
		for (const name of names) router.handle({type: 'key', name, text: name.length === 1 ? name : undefined}, nothing);
	};

	function draw(columns, rows) {
		app.update();
		const layout = layoutOf(app, router, {columns, rows});
		view.rerender(<Console app={app} layout={layout} />);
		return {layout, lines: plain(view.lastFrame()).split('\n')};
	}

	draw(80, 24);
	press('enter', 'h', 'i', 'enter');
	const query = (await agent.nextRequest()).query('Bash: rm -rf build');
	await expect.poll(() => app.waiting).toHaveLength(1);
	return {app, agent, query, press, draw, router};
}

test('at 80×24 a waiting question shows in the header, the row, the card and the footer', async () => {
	const {lines} = (await setUp()).draw(80, 24);
	expect(lines).toHaveLength(24);
	expect(lines[0]).toMatch(/prod · connected.*1 waiting \^O/);
	expect(lines[2]).toMatch(/\? claude-code\/alice\/api +waiting/);
	expect(lines.join('\n')).toContain('┃ Bash: rm -rf build');
	expect(lines[23]).toMatch(/enter send +\^O answer.*\? help/);
});

test('under 80 columns only the pane with the focus is drawn', async () => {
	const {draw, press} = await setUp();
	expect(draw(60, 20).lines.join('\n')).not.toContain('Fleet');
	press('escape');
	expect(draw(60, 20).lines.join('\n')).toMatch(/^(?!.*Bash).*Fleet {2}1 online/s);
});

test('an old problem that fills the room under the header hides no newer one, and what is cut is said to be', async () => {
	const {app, draw} = await setUp();
	app.notices.raise('disk', 'The first version.');
	app.notices.raise('old', 'word '.repeat(60));
	app.notices.raise('disk', 'The disk is full.');
	const {lines} = draw(80, 24);
	expect(lines).toHaveLength(24);
	expect(lines[1]).toContain('! The disk is full.');
	expect(lines[5]).toContain('/log has the rest');
	expect(draw(160, 48).lines.join('\n')).not.toContain('/log');
});

test('no run of keys without Ctrl+O answers, crashes, or draws outside a window of any size', async () => {
	const {agent, app, query, draw, press} = await setUp();
	const keys = fc.constantFrom(
		...'y/:?!jkgGdsbaczwLn日',
		'space',
		'enter',
		'escape',
		'tab',
		'shift+tab',
		'up',
		'pageup',
		'ctrl+j',
	);
	check(
		fc.property(
			fc.array(keys),
			fc.integer({min: 10, max: 100}),
			fc.integer({min: 5, max: 30}),
			(names, columns, rows) => {
				// Enter in the palette could run its own way of opening a card, which is deliberate too.
				for (const name of names) if (name !== 'enter' || app.focus.scope !== 'palette') press(name);
				const {lines, layout} = draw(columns, rows);
				expect(lines).toHaveLength(rows);
				expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(columns);
				expect(layout.cursor?.x ?? 0).toBeLessThan(columns);
			},
		),
		60,
	);
	await app.bus.connection.nc.flush();
	await agent.nc.flush();
	expect([query.answers, app.waiting.length]).toEqual([[], 1]);
});

test('drawing moves no focus and reads no disk', async () => {
	const {app, draw, router} = await setUp();
	draw(80, 24);
	const before = {...app.focus};
	const spies = ['openSync', 'readFileSync', 'statSync'].map(name => vi.spyOn(fs, name));
	afterTest(() => vi.restoreAllMocks());
	const {lastFrame} = render(<Console app={app} layout={layoutOf(app, router, {columns: 100, rows: 200})} />);
	expect(lastFrame()).toContain('rm -rf build');
	expect({...app.focus}).toEqual(before);
	expect(spies.flatMap(spy => spy.mock.calls).filter(([file]) => String(file).startsWith(app.history.folder))).toEqual(
		[],
	);
});
