// The entry of the background process. It imports all that it needs now, since an upgrade may replace our files.
import {BackgroundProcess} from '../../../core/background/process.js';
import {projectVariable} from '../../../core/background/requests.js';
import {Project} from '../../../core/coding-agents/project.js';
import {messageOf} from '../../../library/protocol/failure.js';
import {startPrivateBus} from '../../nats-server/private-bus.js';
import {tuneEngine} from '../../script/engine.js';
import {onEndSignal} from '../../script/interrupts.js';

/** The `run` that starts it holds its input open until it has joined, and reads one line: empty, or why it failed. */
export async function runInBackground([server = '']: readonly string[]): Promise<number> {
	tuneEngine();
	// The system goes on showing the variables that a process started with.
	delete process.env[projectVariable];
	process.stdout.on('error', () => {});
	const background = new BackgroundProcess(new Project(process.cwd(), process.env), (config, onLog) =>
		startPrivateBus(server, ['person', 'agents'], {config, onLog}),
	);
	process.stdin.resume().on('close', () => {
		background.isAwaited = false;
	});
	onEndSignal(signal => background.end(`it got ${signal}`));
	process.on('uncaughtException', error => background.end(`it failed: ${messageOf(error)}`));
	try {
		await background.run(() => process.stdout.write('\n'));
		return 0;
	} catch (error) {
		await new Promise(resolve => process.stdout.write(`${messageOf(error)}\n`, resolve));
		return 1;
	}
}
