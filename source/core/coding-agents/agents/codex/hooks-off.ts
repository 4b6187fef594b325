// Codex skips a hook in silence unless the person has trusted exactly that one. So we ask Codex which hooks it would run.
import {spawn} from 'node:child_process';
import path from 'node:path';
import {createInterface} from 'node:readline';
import * as v from 'valibot';
import {parseObject} from '../../../../library/protocol/json.js';
import type {InstalledHooks, Obstacle} from '../../../hooks/agent-hooks.js';
import {mainCheckoutOf} from '../../repository.js';
import {codexProgram} from './launch.js';

const listedHook = v.object({command: v.nullish(v.string()), enabled: v.boolean(), trustStatus: v.string()});
const listing = v.object({data: v.tuple([v.object({hooks: v.array(listedHook)})])});

/** The hooks that Codex loads, or nothing if it gives no answer. */
async function listHooks({agentCommand, env, folder = '/'}: InstalledHooks, flags: readonly string[] = []) {
	const program = codexProgram({command: agentCommand, env});
	if (!program) return undefined;
	const child = spawn(path.resolve(program), [...flags, 'app-server'], {
		cwd: '/',
		env,
		stdio: ['pipe', 'pipe', 'ignore'],
		timeout: 30_000,
	});
	const ended = new Promise(resolve => child.on('close', resolve).on('error', () => {}));
	const requests = [
		{id: 1, method: 'initialize', params: {clientInfo: {name: 'agent-console', version: '1'}}},
		{id: 2, method: 'hooks/list', params: {cwds: [folder]}},
	];
	child.stdin.on('error', () => {}).write(requests.map(request => `${JSON.stringify(request)}\n`).join(''));
	try {
		for await (const line of createInterface(child.stdout)) {
			const {id, result} = parseObject(line) ?? {};
			if (id === 2) return v.is(listing, result) ? result.data[0].hooks : undefined;
		}
	} finally {
		child.stdin.end();
		child.stdout.resume();
		await ended;
	}
}

export async function obstacleTo(installed: InstalledHooks): Promise<Obstacle | undefined> {
	const {folder, commands} = installed;
	const hasAll = (listed: readonly {command?: string | null}[] = []): boolean =>
		commands.every(command => listed.some(each => each.command === command));
	const listed = await listHooks(installed);
	if (hasAll(listed?.filter(({enabled, trustStatus}) => enabled && /^(?:trusted|managed)$/.test(trustStatus))))
		return undefined;

	const checkout = JSON.stringify(folder && (mainCheckoutOf(folder) ?? folder));
	const onceTrusted = () => listHooks(installed, ['-c', `projects={${checkout}={trust_level="trusted"}}`]);
	if (listed && !hasAll(listed) && !(folder && hasAll(await onceTrusted()))) {
		return {
			cause: `Codex does not load it. Check that its settings leave hooks on, and that the file is valid. In a linked worktree, Codex reads only the main checkout's file, where --install puts a hook.`,
		};
	}

	const remedy = `Start codex${folder ? ', trust this folder' : ''}, and trust the hook in /hooks.`;
	const cause = `Codex skips a new or changed hook in silence${listed ? '' : ', and could not be asked about this one'}.`;
	return {cause: `${cause} ${remedy}`, isPending: true};
}
