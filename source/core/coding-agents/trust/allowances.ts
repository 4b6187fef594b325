// With approvers, no rule or hook may allow a step. Where an agent cannot be made to ignore one, it is not served.
import {isObject, type JsonObject} from '../../../library/protocol/json.js';
import {isOurHook} from '../../hooks/entry.js';
import {valueAt, valuesIn} from './settings-files.js';

/** Something in a file that would allow a step, in words such as "a rule that allows a command". */
export type Allowance = {readonly file: string; readonly what: string};

/** Such a hook answers in the approvers' place. Ours stays silent there. */
export function permissionHooksIn(settings: JsonObject, file: string): Allowance[] {
	const hooks = [...valuesIn(valueAt(settings, 'hooks', 'PermissionRequest'))].filter(
		([keys, value]) => keys.join() === 'hooks' && isObject(value) && !isOurHook(value.command),
	);
	return hooks.length > 0 ? [{file, what: 'a PermissionRequest hook'}] : [];
}
