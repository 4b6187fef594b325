// Codex runs any command in its sandbox unasked, so a sender could have it print every variable of the host.
import type {JsonObject} from '../../../../library/protocol/json.js';
import {markName} from '../../../programs/guard.js';
import {textsOf, valueAt} from '../../trust/settings-files.js';

const harmless = ['PATH', 'HOME', 'USER', 'LOGNAME', 'SHELL', 'TERM', 'TMPDIR', 'TZ', 'LANG', 'LC_*', markName];

const fits = (name: string, pattern: string): boolean =>
	new RegExp(
		`^${pattern.replace(/[^\w*?]/g, '\\$&').replace(/[*?]/g, mark => (mark === '*' ? '.*' : '.'))}$`,
		'i',
	).test(name);

/** Settings that leave a command only the usual variables, those that are `passed`, and those that the user's own `set`. */
export function variableSettings(layers: readonly JsonObject[], passed: readonly string[]): JsonObject {
	const policies = layers.map(layer => layer.shell_environment_policy);
	const set = policies.flatMap(policy => Object.keys(valueAt(policy, 'set') ?? {}));
	// Our list would take the place of theirs, in either of the two ways to write one.
	const filters = policies.flatMap(policy => Object.entries(valueAt(policy, 'filters') ?? {}));
	const filtered = (wanted: string): string[] =>
		filters.flatMap(([pattern, action]) => (action === wanted ? pattern : []));
	const theirs = [
		...textsOf(policies.map(policy => valueAt(policy, 'include_only')).find(Boolean)),
		...filtered('include'),
	];
	const isLetThrough = (name: string): boolean =>
		theirs.length === 0 || name === markName || theirs.some(pattern => fits(name, pattern));
	return {
		'shell_environment_policy.include_only': [...harmless, ...passed, ...set].filter(isLetThrough),
		...(filtered('exclude').length > 0 && {'shell_environment_policy.exclude': filtered('exclude')}),
		// A snapshot is a file with all of the variables in it.
		'features.shell_snapshot': false,
	};
}
