import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {expect, test} from 'vitest';
import {isProcessAlive} from '../../../source/core/history/owners.js';
import {afterTest} from '../../support/cleanup.js';
import {until} from '../../support/wait.js';

test.runIf(process.platform === 'linux')('a killed process that nobody has waited for is not running', async () => {
	const parent = spawn('sh', ['-c', 'sleep 60 & echo $!; exec sleep 60']);
	afterTest(() => parent.kill());
	const pid = Number(String((await once(parent.stdout, 'data'))[0]));
	expect(isProcessAlive(pid, Date.now())).toBe(true);
	process.kill(pid, 'SIGKILL');
	await until(() => !isProcessAlive(pid, Date.now()));
	expect(process.kill(pid, 0)).toBe(true);
});
