import {existsSync, statSync} from 'node:fs';
import {userInfo} from 'node:os';
import path from 'node:path';
import {checkReceiptPlace} from '../../../core/approvals/receipt-files.js';
import type {HookAgent} from '../../../core/coding-agents/agents/kind.js';
import {refuseInside} from '../../../core/coding-agents/folder.js';
import {entryOf, type HookEntry, thisProgram} from '../../../core/hooks/entry.js';
import type {HookKind} from '../../../core/hooks/event.js';
import {checkMatcher, withAlikeTools} from '../../../core/hooks/matcher.js';
import {pinnedConnection} from '../../../core/hooks/pinned-connection.js';
import {shellWord} from '../../../core/programs/shell-word.js';
import type {KeyList} from '../../../library/approvals/key-list.js';
import {checkPolicy, countNamed, spelledName} from '../../../library/approvals/policy.js';
import {ownerName} from '../../../library/approvals/who.js';
import {survey} from '../../../library/caller/discover.js';
import {closeConnection, dial} from '../../../library/connection/connect.js';
import {expandHome} from '../../../library/connection/files.js';
import {ownKeysOf} from '../../../library/connection/own-keys.js';
import {resolveSettings, type Settings} from '../../../library/connection/settings.js';
import {Failure} from '../../../library/protocol/failure.js';
import {connectionFlags} from '../../arguments/connection-flags.js';
import {spell} from '../../arguments/flags.js';
import type {HookValues} from '../../arguments/hook-flags.js';
import {policyLabels, signingKeyFrom} from '../../arguments/trust-flags.js';
import {checkOutOfReach, entryVersion, type HookOptions, hookOptionsFrom, installedEnv} from './options.js';

const refuse = (message: string): Failure => new Failure('invalid', message);

export const kindsIn = (flags: HookValues): HookKind[] => (['gate', 'prompts'] as const).filter(kind => flags[kind]);

function wordsOf(values: Readonly<Record<string, unknown>>): string[] {
	return Object.entries(values).flatMap(([name, value]) =>
		[value || []].flat().flatMap(each => {
			if (each === true) return spell(name);
			return String(each).startsWith('-') ? `${spell(name)}=${each}` : [spell(name), String(each)];
		}),
	);
}

/** Whose agent it is. Without that, a gate that names several people could be passed by its own user alone. */
function userOf(options: HookOptions, settings: Settings, keys: KeyList): string {
	const ownKeys = ownKeysOf(settings, signingKeyFrom(options, process.env)?.user);
	const owner = ownKeys.map(key => keys.nameOf(key)).find(Boolean);
	const account = userInfo().username.toLowerCase();
	const name = owner ?? keys.names.map(ownerName).find(each => each.toLowerCase() === account);
	if (name !== undefined) return name;
	throw refuse(
		'Several people may approve, so say whose agent this is, and they cannot approve it alone. Add: --for <your name in the key list>',
	);
}

/**
 * The command for `--notify`, which must name a script. Any other command could hold a webhook's secret, and a
 * relative path would run whatever the agent puts there.
 */
function notifyScript(command: string, agentFolder: string | undefined): string {
	const [, shell = '', named = ''] = /^((?:ba)?sh )?(.*)$/s.exec(command) ?? [];
	const script = path.resolve(expandHome(named, process.env));
	if (!existsSync(script) || !statSync(script).isFile())
		throw refuse(
			"--notify names no script. A command would be written into the settings file, with any secret in it. So save it outside the agent's folder, and give: --notify 'sh <path>'",
		);
	if (!shell && !(statSync(script).mode & 0o111))
		throw refuse("The script of --notify is not executable. Run chmod +x on it, or give: --notify 'sh <path>'");
	if (agentFolder) refuseInside(agentFolder, {'--notify script': [script]});
	return shell + shellWord(script);
}

/** Shows that the server takes this login, and lets it look for people. */
async function checkServer(settings: Settings): Promise<void> {
	const nc = await dial(settings);
	await survey(nc, () => {}).finally(() => closeConnection(nc));
}

/** The entries that these flags ask for. Throws unless they would work. */
export async function checkedEntries(agent: HookAgent, flags: HookValues): Promise<HookEntry[]> {
	const kinds = kindsIn(flags);
	if (kinds.length === 0)
		throw refuse(
			'--install needs --gate <tools>, for tools that need approval, or --prompts, for what the agent asks.',
		);
	if (flags.gate) checkMatcher(agent, flags.gate);
	const notify = flags.notify && notifyScript(flags.notify, flags.global ? undefined : process.cwd());
	const within = flags.within ?? '1h';
	const options = hookOptionsFrom({...flags, within});
	const {policy, trusted, receipts, signingKey, withinMs = 0} = options;
	const connect = pinnedConnection(options.connect, process.env);
	const settings = resolveSettings(connect, {ignoresVariables: true});
	if (!flags.global) checkOutOfReach(process.cwd(), options, connect, installedEnv());
	const keys = trusted.load();
	const isSeveral = countNamed(checkPolicy(policy, keys, policyLabels).from, keys) > 1;

	const entries = kinds.map(kind => {
		const matcher = kind === 'gate' ? flags.gate : undefined;
		const user = policy.for ?? (matcher && isSeveral ? userOf(options, settings, keys) : undefined);
		const words = wordsOf({
			entryVersion,
			[kind]: matcher ?? true,
			only: flags.only,
			from: policy.from,
			need: policy.need,
			for: user && spelledName(user, keys),
			within,
			// With only keys in --from, there may be no list.
			trustedKeys: (trusted.file?.isNamed || keys.lines.length > 0) && path.resolve(trusted.file?.path ?? ''),
			receipts: receipts && path.resolve(receipts),
			notify,
			signingKey,
			...Object.fromEntries(Object.entries(connect).filter(([name]) => name in connectionFlags)),
			timeout: flags.timeout,
			connectionName: flags.connectionName,
		});
		const waitMs = withinMs + (connect.timeout ?? 0) * settings.servers.length;
		return entryOf(
			kind,
			matcher && withAlikeTools(agent, matcher),
			[...thisProgram(), 'hook', agent.name, ...words],
			waitMs,
		);
	});

	await checkServer(settings);
	if (receipts) checkReceiptPlace(receipts);
	return entries;
}
