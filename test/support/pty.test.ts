import {expect, test} from 'vitest';
import {startConsole} from './pty.js';

test('the last words of a program are seen, however late they are read', async () => {
	const ui = startConsole({command: ['/bin/sh', '-c', 'printf "%06000d last words" 0']});
	// As on a busy machine, the program is over before anything has been read.
	Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 300);
	await ui.exited;
	expect(ui.raw()).toContain('last words');
});
