import {readdirSync} from 'node:fs';
import {expect, test, vi} from 'vitest';
import {type ConsoleOptions, runConsole} from '../../source/commands/console.js';
import {runDemo} from '../../source/commands/demo.js';
import {signingOf} from '../../source/connection/signing.js';
import {connect} from '../../source/index.js';
import {afterTest, temporaryFolder} from '../support/cleanup.js';
import {find} from './support.js';

vi.mock('agent-console', () => import('../../source/index.js'));
vi.mock('../../source/commands/console.js', () => ({runConsole: vi.fn()}));

test("the demo ignores the user's settings, signs, and leaves nothing behind", async () => {
	const folder = temporaryFolder();
	vi.stubEnv('TMPDIR', folder);
	vi.stubEnv('NATS_CONTEXT', 'missing');
	vi.stubEnv('NATS_SENDER_IDENTITY', 'off');
	afterTest(() => void vi.unstubAllEnvs());
	let given = {} as ConsoleOptions;
	let endedAt = 0;
	vi.mocked(runConsole).mockImplementation(async options => {
		given = options;
		const nc = await connect(options.connect);
		expect(await signingOf(nc)).toMatchObject({signs: true});
		await find(nc, 'writer/scripted/report');
		await nc.close();
		endedAt = performance.now();
		return 130;
	});

	expect(await runDemo()).toBe(130);
	expect(performance.now() - endedAt).toBeLessThan(1000);
	expect(given).toMatchObject({keepsHistory: false, isHosting: true, label: 'demo'});
	await expect(connect(given.connect)).rejects.toMatchObject({kind: 'unreachable'});
	expect(readdirSync(folder)).toEqual([]);
});
