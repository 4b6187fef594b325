import pty from '@lydell/node-pty';
import xterm from '@xterm/headless';
import {now} from './numbers.js';

const size = {cols: 160, rows: 48};
const endOfFrame = '\x1b[?2026l';
const patienceMs = 60_000;

/**
 * Runs Node at a pseudo-terminal. Each frame is stamped as its last byte arrives, and goes to the emulator only when
 * someone asks about the screen, so that emulating neither delays a stamp nor takes a core from the program.
 * Another program, named by `file`, may not mark its frames, so each piece of its output counts as one.
 */
export function openTerminal(defer, args, env, {file, cwd} = {}) {
	const emulator = new xterm.Terminal({...size, allowProposedApi: true, logLevel: 'off'});
	const startedAt = now();
	const child = pty.spawn(file ?? process.execPath, args, {...size, env, cwd});
	if (file) emulator.onData(answer => child.write(answer));
	const unseen = [];
	let partial = '';
	let frames = 0;
	let shownAt = startedAt;
	let isRunning = true;
	let wake = () => {};

	child.onData(data => {
		const at = now();
		const pieces = file ? [data, ''] : (partial + data).split(endOfFrame);
		partial = pieces.pop();
		unseen.push(...pieces.map(piece => ({at, bytes: file ? piece : piece + endOfFrame})));
		frames += pieces.length;
		wake();
	});
	const exited = new Promise(resolve => child.onExit(resolve)).then(() => {
		isRunning = false;
		wake();
	});
	defer(async () => {
		// SIGTERM lets it write its profile.
		if (isRunning) child.kill('SIGTERM');
		const timer = setTimeout(() => child.kill('SIGKILL'), 15_000);
		await exited;
		clearTimeout(timer);
	});

	const emulate = bytes => new Promise(resolve => emulator.write(bytes, resolve));
	const line = y => emulator.buffer.active.getLine(emulator.buffer.active.baseY + y).translateToString(true);
	const screen = () => Array.from({length: size.rows}, (_, y) => line(y)).join('\n');

	async function catchUp() {
		const batch = unseen.splice(0);
		shownAt = batch.at(-1)?.at ?? shownAt;
		await emulate(batch.map(({bytes}) => bytes).join(''));
		return screen();
	}

	async function moreOutput(wanted, since) {
		const left = since + patienceMs - now();
		if (!isRunning || left <= 0) throw new Error(`never saw ${wanted} in:\n${await catchUp()}\n${partial}`);
		await new Promise(resolve => {
			const timer = setTimeout(resolve, left);
			wake = () => resolve(clearTimeout(timer));
		});
	}

	return {
		pid: child.pid,
		startedAt,
		catchUp,
		frames: () => frames,
		write: bytes => child.write(bytes),
		/** When the frame arrived after which the screen matches. */
		async shows(pattern) {
			const since = now();
			while (!pattern.test(screen())) {
				const frame = unseen.shift();
				if (frame) await emulate(frame.bytes);
				else await moreOutput(pattern, since);
				shownAt = frame?.at ?? shownAt;
			}

			return shownAt;
		},
		/** When the first frame from now on arrived that holds this text. It leaves the emulator idle. */
		async paints(text) {
			const since = now();
			for (let next = unseen.length; ; next++) {
				while (next >= unseen.length) await moreOutput(text, since);
				if (unseen[next].bytes.includes(text)) return unseen[next].at;
			}
		},
	};
}
