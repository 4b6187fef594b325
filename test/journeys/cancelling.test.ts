import {expect, test} from 'vitest';
import {ask, startChat} from '../support/chat.js';
import {command, consoleOn, send} from '../support/console.js';
import {mockAgent} from '../support/mock-agent.js';
import {startServer} from '../support/nats.js';
import {startOperators} from '../support/operating.js';
import {preload} from '../support/preload.js';
import {countingAgent} from '../support/stats.js';
import {until} from '../support/wait.js';

const open = (team, name, args = []) =>
	consoleOn(team.server, [...args, ...team.login(name)], {env: team.env, cols: 80, rows: 24});

test('a stuck agent is marked, and its details cancel the selected prompt after asking', async () => {
	const team = await startOperators();
	const {service} = await team.host({stuckAfterMs: 1, operators: [team.users.carol.user]});
	const replies = [await team.send('alice'), await team.send('bob'), await team.send('bob')];
	const ids = service.workload.calls.map(({id}) => id);
	const ui = open(team, 'carol');
	await ui.waitFor(/! echo\/me\/main +stuck 1\+2/);
	ui.type('o');
	await ui.waitFor(/RUN +QUEUE.*\n.*main +stuck +1 +2 /);
	ui.type('d');
	await ui.waitFor(new RegExp(`› ${ids[0]} +stuck +\\d+s +\\d+s +alice`));
	ui.type('jx');
	await ui.waitFor(new RegExp(`› ${ids[1]}.*Cancel the queued prompt ${ids[1]} \\(bob`, 's'));
	ui.press('enter');
	ui.type('n');
	await ui.waitFor('cancel prompt');
	expect(service.workload.calls).toHaveLength(3);

	ui.type('xy');
	await ui.waitFor(`Cancelled ${ids[1]}.`);
	expect((await replies[1].ended).reason).toBe('cancelled');
	await ui.waitFor(new RegExp(`1 running, 1 queued.*› ${ids[2]}`, 's'));
	ui.type('X');
	await ui.waitFor('Cancel every prompt at echo/me/main');
	ui.type('y');
	await ui.waitFor(/none open.*Cancelled 2 prompts/s);
});

test('a console says that it was refused, and who cancelled its own prompt', async () => {
	const team = await startOperators();
	const {service} = await team.host({operators: [team.users.carol.user], nameOfKey: () => 'carol'});
	await team.send('alice');
	const ui = open(team, 'bob');
	await ui.waitFor('busy: 1 running');
	ui.type('d');
	await ui.waitFor('cancel prompt');
	ui.type('xy');
	await ui.waitFor('The host refused');
	ui.type('q');
	ui.press('enter');
	await ui.waitFor('No messages yet');
	ui.type('hello');
	await until(() => {
		ui.press('enter');
		return service.workload.queued === 1;
	});
	await team.run('carol', 'cancel', '--all', 'echo');
	await ui.waitFor('cancelled · by carol');
});

test('a row stops reading "stuck" as soon as the console has cancelled its own prompt', async () => {
	const team = await startOperators();
	await team.host({stuckAfterMs: 1});
	const ui = open(team, 'bob', ['echo/me/main']);
	await ui.waitFor('No messages yet');
	send(ui, 'go');
	await ui.waitFor('no output yet');
	await command(ui, 'details');
	await ui.waitFor('1 running');
	ui.type('q');
	await ui.waitFor(/! echo\/me\/main.*\^C stop/s);
	ui.press('ctrl+c');
	await ui.waitFor('cancelled');
	// The next reading by the clock is ten seconds after the last.
	await ui.waitForGone('! echo/me/main', 6000);
});

test('Ctrl+C keeps the details under a confirmation, and Ctrl+O leaves them for a waiting question', async () => {
	const team = await startOperators();
	const answers: string[] = [];
	await team.host({}, async (_envelope, stream) => void answers.push((await stream.ask('May I?')).prompt));
	const ui = open(team, 'bob', ['echo/me/main']);
	await ui.waitFor('No messages yet');
	send(ui, 'go');
	await ui.waitFor('1 waiting');
	await command(ui, 'details');
	await ui.waitFor('cancel prompt');
	ui.type('x');
	ui.press('ctrl+c');
	ui.type('x');
	await ui.waitFor('Cancel the waiting prompt');
	ui.press('ctrl+o');
	await ui.waitFor('answer>');
	send(ui, 'no');
	await expect.poll(() => answers).toEqual(['no']);
});

test('Ctrl+C over a list at full width offers to quit, and spares the conversation that it hides', async () => {
	const {ui, agent} = await startChat();
	await ask(ui, agent);
	ui.type('my draft');
	await command(ui, 'overview');
	await ui.waitFor('QUEUE');
	ui.press('ctrl+c');
	await ui.waitFor('Quit? 1 open stream');
	ui.type('no');
	await ui.waitFor(/streaming.*> my draft/s);
});

test('an inbox is listed as waiting, and its operator can take a request out of it', async () => {
	const team = await startOperators();
	const ui = open(team, 'alice', ['host', '--owner', 'alice', '--name', 'desk', '--operator', 'carol']);
	await ui.waitFor('hosting');
	const confirm = team.spawn('bob', 'confirm', 'Deploy?', '--from', 'alice');
	await ui.waitFor('1 waiting');
	const [call] = JSON.parse((await team.run('carol', 'ps', '--json', '--stuck-after', '1ms')).stdout);
	expect(call).toMatchObject({address: 'human/alice/desk', fromName: 'bob', state: 'waiting'});
	expect((await team.run('carol', 'cancel', call.id)).code).toBe(0);
	await expect.poll(confirm.stderr).toContain('cancelled by carol');
	await ui.waitForGone('1 waiting');
	expect((await team.run('carol', 'ps', '--json')).stdout).toBe('[]\n');
});

test("the console's own call is stuck after ten silent minutes, though its host reports nothing", async () => {
	const server = await startServer();
	const agent = await mockAgent(server, {intervalSeconds: 3600});
	await mockAgent(server, {name: 'idle', intervalSeconds: 3600});
	const ui = consoleOn(server, [agent.address], {env: preload('later')});
	await ui.waitFor('2 online');
	send(ui, 'work');
	const request = await agent.nextRequest();
	request.text('Starting');
	await ui.waitFor('Starting');
	ui.signal('SIGUSR2');
	request.status('ack');
	await ui.waitFor(/! \S+main +stuck/);
	ui.press('escape');
	await ui.waitFor('filter');
	ui.type('!');
	await ui.waitForGone('idle');
	expect(ui.screen()).toMatch(/main +stuck/);
	request.text(' again');
	await ui.waitForGone('stuck');
});

test('the filter for trouble lists offline agents first, and then stuck ones', async () => {
	const server = await startServer();
	await mockAgent(server, {name: 'a-fine'});
	await countingAgent(
		server,
		{data: {running: 1, waiting: 0, queued: 0, longest_silent_s: 700, calls: []}},
		{name: 'b-hung'},
	);
	const gone = await mockAgent(server, {name: 'c-gone'});
	const ui = consoleOn(server);
	await ui.waitFor('3 online');
	ui.type('oG');
	await until(() => gone.asked.pings.length > 0);
	await gone.nc.drain();
	await ui.waitFor('1 offline');
	ui.type('g!');
	await ui.waitForGone('a-fine');
	expect(ui.screen()).toMatch(/c-gone +offline.*\n.*b-hung +stuck/);
});
