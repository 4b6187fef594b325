// With approvers, no rule or hook may allow a step. Where an agent cannot be made to ignore one, it is not served.
import path from 'node:path';
import {isObject, type JsonObject} from '../../../library/protocol/json.js';
import {targetOf} from '../../files/disk.js';
import {shellWord} from '../../programs/shell-word.js';
import {valueAt, valuesIn} from './settings-files.js';

/** Something in a file that would allow a step, in words such as "a rule that allows a command". */
export type Allowance = {readonly file: string; readonly what: string};

/** Whether a command runs this very program's `hook`, and nothing else. */
function isOurHook(command: unknown): boolean {
	if (typeof command !== 'string' || /[^\w@%+=:,./ -]/.test(command.replace(/'[^']*'|"['\\]"|\\'/g, ''))) return false;
	const folder = path.dirname(targetOf(process.argv[1] ?? ''));
	const scripts = ['cli.js', 'cli.cjs'].map(name => shellWord(path.join(folder, name)));
	const afterNode = command.replace(/^(?:'[^']*\/node(?:js)?'|\S*\/node(?:js)?) /, '');
	return ['agent-console', ...scripts].some(program => afterNode.startsWith(`${program} hook `));
}

/** Such a hook answers in the approvers' place. Ours stays silent there. */
export function permissionHooksIn(settings: JsonObject, file: string): Allowance[] {
	const hooks = [...valuesIn(valueAt(settings, 'hooks', 'PermissionRequest'))].filter(
		([keys, value]) => keys.join() === 'hooks' && isObject(value) && !isOurHook(value.command),
	);
	return hooks.length > 0 ? [{file, what: 'a PermissionRequest hook'}] : [];
}
