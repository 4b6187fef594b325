import {existsSync, statSync} from 'node:fs';
import {userInfo} from 'node:os';
import path from 'node:path';
import {checkReceiptPlace} from '../../../core/approvals/receipt-files.js';
import {refuseInside} from '../../../core/coding-agents/folder.js';
import type {HookAgent} from '../../../core/hooks/agents.js';
import {entryOf, type HookEntry, thisProgram} from '../../../core/hooks/entry.js';
import {eventNames, type HookKind} from '../../../core/hooks/event.js';
import {settingThatStops} from '../../../core/hooks/hooks-off.js';
import {checkMatcher, matchesTool} from '../../../core/hooks/matcher.js';
import {pinnedConnection} from '../../../core/hooks/pinned-connection.js';
import {SettingsFile} from '../../../core/hooks/settings-file.js';
import {shellWord} from '../../../core/programs/shell-word.js';
import {safe} from '../../../core/text/safe.js';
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
import {note, print} from '../../script/output.js';
import {agentNamed, checkOutOfReach, entryVersion, type HookOptions, hookOptionsFrom, installedEnv} from './options.js';

const refuse = (message: string): Failure => new Failure('invalid', message);

const titleOf = ({event, matcher}: HookEntry): string =>
	event === eventNames.gate ? `the gate on ${matcher || '*'}` : 'the hook for prompts';

const kindsIn = (flags: HookValues): HookKind[] => (['gate', 'prompts'] as const).filter(kind => flags[kind]);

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

/** `/etc/` is a fine pattern for a path, so this cannot be refused. But `/git push/` would let every push through. */
const slashWarnings = ({only = []}: HookValues): string[] =>
	only
		.filter(pattern => /^\/.+\/[gimsu]?$/.test(pattern))
		.map(pattern => `--only ${safe(pattern)} looks for those slashes too. If you did not mean that, leave them out.`);

function whyNotInForce(file: SettingsFile): string | undefined {
	const stop = settingThatStops(file, process.env);
	if (!stop) return undefined;
	const adopt = stop.name === 'disableAllHooks' ? 'remove that' : 'move this entry into that file';
	const remedy = stop.isManaged ? `Ask an administrator to ${adopt}.` : 'Remove that.';
	return `NOT IN FORCE: ${safe(stop.file)} sets "${stop.name}". ${remedy}`;
}

function adviceOn(file: SettingsFile, {gate, global}: HookValues): string[] {
	const {agent} = file;
	if (agent.name === 'codex') {
		const folder = global ? '' : ', trust this folder';
		return [
			`NOT IN FORCE YET: Codex skips a new or changed hook in silence. Start codex${folder}, and trust the hook in /hooks.`,
		];
	}

	const missesMonitor = gate && matchesTool(agent, gate, 'Bash') && !matchesTool(agent, gate, 'Monitor');
	return [
		whyNotInForce(file) ??
			`It applies from the next start of ${agent.title}${global ? '' : ' in this folder'}, where /hooks lists it.`,
		...(missesMonitor ? ["Claude's Monitor tool runs commands too. To cover it, gate 'Bash|Monitor'."] : []),
	];
}

async function install(file: SettingsFile, flags: HookValues): Promise<void> {
	const {agent} = file;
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
		return entryOf(kind, matcher, [...thisProgram(), 'hook', agent.name, ...words], waitMs);
	});

	const report = entries.flatMap(entry => {
		const replaced = file.put(entry);
		const {event, matcher, handler} = entry;
		return [
			`${replaced.length > 0 ? 'Replaced' : 'Added'} ${titleOf(entry)} in ${file.path}, under hooks.${event}:`,
			JSON.stringify({matcher, hooks: [handler]}, undefined, 2),
			...replaced.map(({command}) => (command === handler.command ? 'It was the same.' : `It was: ${command}`)),
		];
	});
	await checkServer(settings);
	if (receipts) checkReceiptPlace(receipts);
	file.save();
	print(`${safe(report.join('\n'))}\n`);
	for (const line of [...slashWarnings(flags), ...adviceOn(file, flags)]) note(line);
}

function uninstall(file: SettingsFile, flags: HookValues): void {
	const named = kindsIn(flags);
	const kinds = named.length > 0 ? named : (['gate', 'prompts'] as const);
	const removed = kinds.flatMap(kind => file.remove(eventNames[kind], kind === 'gate' ? flags.gate : undefined));
	if (removed.length === 0) {
		const elsewhere = flags.global ? "For a project's, leave out --global." : "For the user's, add --global.";
		note(`Nothing was removed: ${file.path} has no such hook of ours. ${elsewhere}`);
		return;
	}

	file.save();
	for (const entry of removed) print(`${safe(`Removed ${titleOf(entry)} from ${file.path}`)}\n`);
	if (file.agent.name === 'codex' && file.settings.hooks)
		note('Codex skips a hook that has moved in the file until it is trusted again. Check the others in /hooks.');
}

const fileOf = (agent: HookAgent, {global}: HookValues): string =>
	global ? agent.userFile(process.env) : path.resolve(agent.projectFile);

export async function setUp(name: string | undefined, flags: HookValues): Promise<number> {
	if (flags.install && flags.uninstall) throw refuse('Give --install or --uninstall, not both.');
	const agent = agentNamed(name);
	await (flags.install ? install : uninstall)(new SettingsFile(agent, fileOf(agent, flags)), flags);
	return 0;
}
