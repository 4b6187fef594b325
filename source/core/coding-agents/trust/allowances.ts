// With approvers, no rule or hook may allow a step. Where an agent cannot be made to ignore one, it is not served.
import path from 'node:path';
import {isObject, type JsonObject} from '../../../library/protocol/json.js';
import {isOurHook} from '../../hooks/entry.js';
import {entriesOf, settingsAt, valuesIn} from './settings-files.js';

/** Something in a file that would allow a step, in words such as "a rule that allows a command". */
export type Allowance = {readonly file: string; readonly what: string};

/** Such a hook answers in the approvers' place. Ours stays silent there. */
export function permissionHooksIn(settings: JsonObject, file: string): Allowance[] {
	const hooks = [...valuesIn(settings)].filter(
		([keys, value]) =>
			keys.slice(-2).join() === 'PermissionRequest,hooks' && isObject(value) && !isOurHook(value.command),
	);
	return hooks.length > 0 ? [{file, what: 'a PermissionRequest hook'}] : [];
}

/** Where a plugin can have hooks or servers: the usual files, its manifests, and whatever path those name. */
export function partsOfPlugin(folder: string): string[] {
	const manifests = [folder, ...entriesOf(folder).filter(each => each.endsWith('-plugin'))].map(each =>
		path.join(each, 'plugin.json'),
	);
	const named = [...valuesIn(manifests.map(settingsAt))].flatMap(([, value]) =>
		typeof value === 'string' && value.startsWith('./') ? value : [],
	);
	return [...manifests, ...['hooks', '.mcp.json', ...named].map(name => path.join(folder, name))];
}
