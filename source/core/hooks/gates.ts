// An agent says nothing of a hook that it skips. So one that we start would run a gated tool on any sender's own yes.
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import type {AgentKind} from '../coding-agents/agents/kind.js';
import {settingsAt, valueAt, valuesIn} from '../coding-agents/trust/settings-files.js';
import {safeLine} from '../text/safe.js';
import {looksOurs} from './entry.js';
import {eventNames} from './event.js';

/** The commands of our gates in a file, even one that is too damaged for the agent to read. */
const gatesIn = (file: string, agentName: string): string[] =>
	[...valuesIn(valueAt(settingsAt(file), 'hooks', eventNames.gate))].flatMap(([, value]) =>
		looksOurs(value, agentName) ? value : [],
	);

/** Throws unless every gate of ours that was meant for this folder is in force. */
export async function checkGates({kind, folder, env}: {kind: AgentKind; folder: string; env: Env}): Promise<void> {
	const {hooks, name, command: agentCommand} = kind;
	if (!hooks) return;
	const userFile = hooks.userFile(env);
	for (const file of new Set([...hooks.projectFiles(folder), userFile])) {
		const commands = gatesIn(file, name);
		if (commands.length === 0) continue;
		if (file !== userFile) hooks.extendToWorktrees?.(file);
		const obstacle = await hooks.obstacleTo({file, commands, folder, agentCommand, env});
		if (!obstacle) continue;
		const removal = `agent-console hook ${name} --uninstall${file === userFile ? ' --global' : ''}`;
		const problem = safeLine(`A gate in ${file} is not in force. ${obstacle.cause}`, 2000);
		throw new Failure('invalid', `${problem}\nTo do without the gate, run this where you installed it: ${removal}`);
	}
}
