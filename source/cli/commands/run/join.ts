import {spawn} from 'node:child_process';
import {once} from 'node:events';
import manifest from '../../../../package.json' with {type: 'json'};
import type {Joined} from '../../../core/background/attachment.js';
import {type Joining, protocol} from '../../../core/background/messages.js';
import {projectIdOf, projectVariable, request} from '../../../core/background/requests.js';
import {connectIn} from '../../../core/background/socket.js';
import type {Project} from '../../../core/coding-agents/project.js';
import {Failure} from '../../../library/protocol/failure.js';
import {findNatsServer} from '../../nats-server/find.js';

/** One try may meet a process that is ending, and the next one that another `run` has started and left. */
const maxTries = 4;

/** Starts a process, and resolves once one listens. It waits to be joined until the result is called. */
async function startProcess({folder, historyFolder}: Project, {env}: Joining, server: string): Promise<() => void> {
	// In a session of its own, it does not hear the terminal close.
	const child = spawn(process.execPath, [process.argv[1] ?? '', 'run-in-background', server], {
		cwd: folder,
		env: {...env, [projectVariable]: projectIdOf(historyFolder)},
		detached: true,
		stdio: ['pipe', 'pipe', 'ignore'],
	});
	const said = once(child.stdout, 'data').then(([line]) => String(line).trim());
	const problem = await Promise.race([said, once(child, 'close').then(() => 'The background process did not start.')]);
	const release = (): void => {
		child.stdin.destroy();
		child.stdout.destroy();
		child.unref();
	};

	if (problem === '') return release;
	release();
	throw new Failure('invalid', problem);
}

/**
 * Joins the project's background process, and starts one if none runs. It lives for at least as long as the channel is
 * open. `server` is the path of a nats-server, if one has been found already.
 */
export async function join(project: Project, joining: Joining, server?: string): Promise<Joined> {
	const folder = project.historyFolder;
	for (let tries = 0; tries < maxTries; tries++) {
		let channel = await connectIn(folder);
		const binary = channel ? undefined : (server ?? (await findNatsServer({minVersion: '2.9', say() {}})));
		const release = binary === undefined ? undefined : await startProcess(project, joining, binary);
		try {
			channel ??= await connectIn(folder);
			if (!channel) continue;
			const answer = await request(folder, channel, {type: 'join', protocol, version: manifest.version, ...joining});
			if (answer?.type === 'welcome') return {...answer, channel};
			channel.close();
			if (answer?.type === 'refused') throw new Failure('invalid', answer.text);
		} finally {
			release?.();
		}
	}

	throw new Failure('unreachable', `The background process ends each time that it starts. See the log in ${folder}`);
}
