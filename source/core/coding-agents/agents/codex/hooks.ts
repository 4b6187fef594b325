import {existsSync, mkdirSync} from 'node:fs';
import path from 'node:path';
import {explaining} from '../../../files/problem.js';
import type {AgentHooks} from '../../../hooks/agent-hooks.js';
import {fieldsOf, patchOf} from '../../../hooks/event.js';
import {isInside} from '../../folder.js';
import {editsOfPatch} from '../../patch.js';
import {foldersUp, linkedWorktreesOf, mainCheckoutOf, rootOf} from '../../repository.js';
import {codexHomeOf} from './home.js';
import {obstacleTo} from './hooks-off.js';

const fileIn = (folder: string): string => path.join(folder, '.codex/hooks.json');

/** In a linked worktree, Codex reads the hooks of the same folder in the main checkout, and never the worktree's own. */
const projectFile = (folder: string): string =>
	fileIn(path.join(mainCheckoutOf(folder) ?? folder, path.relative(rootOf(folder) ?? folder, folder)));

/** Even those it reads only where the worktree has a `.codex` folder too, which may be empty. */
function extendToWorktrees(file: string): string | undefined {
	const root = rootOf(path.dirname(file));
	if (!root) return undefined;
	for (const worktree of linkedWorktreesOf(root)) {
		const folder = path.join(worktree, path.relative(root, path.dirname(file)));
		if (existsSync(path.dirname(folder))) explaining('make', folder, () => mkdirSync(folder, {recursive: true}));
	}

	return 'If you start codex yourself in a linked worktree that is made later, it skips the hook until that has a .codex folder too. A hook with --global holds everywhere.';
}

export const hooks: AgentHooks = {
	// In a matcher, Edit and Write are other names for apply_patch.
	tools: ['Bash', 'apply_patch', 'Edit', 'Write', 'view_image', 'spawn_agent'],
	alikeTools: [],
	editingTools: ['apply_patch'],
	interactiveTools: [],
	nameList: /^[\w|]+$/,
	readsLookarounds: false,
	userFile: env => path.join(codexHomeOf(env), 'hooks.json'),
	projectFile,
	projectFiles: folder =>
		foldersUp(folder, rootOf(folder) ?? folder).flatMap(each => [projectFile(each), fileIn(each)]),
	extendToWorktrees,
	obstacleTo,
	afterRemoval: 'Codex skips a hook that has moved in the file until it is trusted again. Check the others in /hooks.',
	// Codex starts its hooks in its own folder.
	projectOf: ({folder}, {isInstalled}) => (isInstalled && isInside(folder, process.cwd()) ? process.cwd() : folder),
	changesOf(event, input) {
		const patch = patchOf(event);
		if (patch === undefined) return undefined;
		const {command: _, ...others} = fieldsOf(input);
		// The files of another machine are not those on this disk.
		const isRemote = fieldsOf(JSON.parse(event.text)).tool_target_is_remote === true;
		const edits = isRemote ? undefined : editsOfPatch(patch, event.folder);
		return {folder: event.folder, edits, input: edits ? others : {patch: patch.trimEnd(), ...others}};
	},
};
