// `run --list` and `run --stop`, which attach to nothing.
import {statusIn, stopIn} from '../../../core/background/requests.js';
import {Project, projectFolders, realFolder} from '../../../core/coding-agents/project.js';
import {isTaskAddress} from '../../../core/tasks/task.js';
import {safeLine} from '../../../core/text/safe.js';
import {stopwatch} from '../../../core/text/time.js';
import {messageOf} from '../../../library/protocol/failure.js';
import {note, print, printJson} from '../../script/output.js';
import {toTable} from '../../script/table.js';

export async function listWork({isJson}: {isJson: boolean}): Promise<number> {
	const asked = projectFolders(process.env).map(folder => statusIn(folder).catch(error => note(messageOf(error))));
	const work = (await Promise.all(asked)).flatMap(status =>
		(status?.sessions ?? [])
			.filter(({state}) => state !== 'idle')
			.map(({name: agent, address, state, since}) => {
				const seconds = Math.max(0, Math.floor((Date.now() - since) / 1000));
				return {folder: status?.folder ?? '', agent, state, seconds, address};
			}),
	);
	const rows = work.map(({folder, agent, state, seconds, address}) => [
		safeLine(folder, 4096),
		isTaskAddress(address) ? `${agent} (${address.split('/').at(-1)})` : agent,
		state,
		stopwatch(seconds * 1000),
	]);
	if (isJson) printJson(work.map(({address: _, ...rest}) => rest));
	else if (work.length === 0) note('No agent is at work.');
	else print(toTable([['FOLDER', 'AGENT', 'STATE', 'FOR'], ...rows]));
	return 0;
}

export async function stopWork(): Promise<number> {
	const wasRunning = await stopIn(new Project(realFolder('.'), process.env).historyFolder);
	note(
		wasRunning
			? 'The agents have been stopped.'
			: 'No agent is at work here. To see all, run: agent-console run --list',
	);
	return 0;
}
