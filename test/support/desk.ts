import {writeFileSync} from 'node:fs';
import {preload} from './preload.js';
import {startConsole} from './pty.js';
import {callerOf} from './serving.js';
import {startTeamServer} from './team-server.js';
import {until} from './wait.js';

export const deskAddress = 'human/ops/oncall';

/** A team's server with a desk that @oncall answers for. `send` prompts it as the first of the `agents`. */
export async function startDesk(
	flags = [],
	{people = ['alice', 'bob'], agents = ['deployer/ops/main'], groups = []} = {},
) {
	const team = await startTeamServer({
		names: [...people, deskAddress, ...agents],
		groups: [`@oncall 1 of ${people.join(' ')}`, ...groups],
	});
	const args = ['serve', '--people', '@oncall', '--allow-anyone', ...flags];
	const desk = team.spawn(deskAddress, args, {env: {...team.env, ...preload('sleep')}});
	await until(() => desk.stderr().includes('Serving') || desk.child.exitCode !== null);
	if (desk.child.exitCode !== null) throw new Error(desk.stderr());
	const caller = (name: string) =>
		callerOf(team.server, deskAddress, {nkey: team.keys[name].nkey, inboxPrefix: `_INBOX.${name}`});
	return {
		...team,
		desk,
		caller,
		send: async (text: string, options?: object) => (await caller(agents[0])).send(text, options),
		/** Has the desk's machine sleep for 8 hours. */
		sleep: () => writeFileSync(`${desk.home}/slept`, ''),

		/** A member's console, on a link that can fail. */
		async consoleOn({url}, name: string) {
			const args = ['host', '--name', 'laptop', '-s', url, '--nkey', team.keys[name].nkey];
			const ui = startConsole({args, env: team.env, cols: 160});
			await ui.waitFor(`hosting human/${name}/laptop`);
			return ui;
		},
	};
}
