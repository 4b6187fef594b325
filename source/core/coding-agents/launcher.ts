import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {checkGates} from '../hooks/gates.js';
import {runnable} from '../programs/find.js';
import {safeLine} from '../text/safe.js';
import type {AgentKind, Audience, Guarantee, Launch} from './agents/kind.js';
import {kindBehind, kindReportedAs} from './agents/recognise.js';
import {isInside} from './folder.js';
import {commandsIn} from './trust/effects.js';
import {
	isTrusted,
	type Place,
	projectSettingsOf,
	recordTrust,
	UntrustedFolder,
	untrustedSettingsOf,
} from './trust/folder-trust.js';
import {settingsAt} from './trust/settings-files.js';

export type LaunchSettings = Audience & {
	readonly kind: AgentKind;
	/** With its symbolic links resolved. */
	readonly folder: string;
	/** The folder whose trust counts, if that is another: the main checkout, for a worktree. */
	readonly trustedAs?: string;
	/** Whether the operator says that the folder is trusted. That is remembered. */
	readonly trustsFolder?: boolean;
	/** The variables of the moment. The agent gets them, so they must hold no secret of ours. */
	env(): Env;
	readonly mode?: string;
	readonly passedVariables?: readonly string[];
	/** Files that the agent must not be able to read unasked. */
	readonly seeds?: readonly string[];
};

/** A launch, the agent that it starts, and where. */
export type AgentLaunch = Launch & {
	readonly kind: AgentKind;
	readonly folder: string;
	/** A line for each hook, server or plugin that the folder's own settings start. */
	readonly projectRuns: readonly string[];
};

/** What a person may rely on, in one or two sentences. With no mode, it is said of the one that a session starts in. */
export function promiseOf({kind: {title}, guarantee: {askingModes, unasked}}: AgentLaunch, mode?: string): string {
	if (unasked === undefined) return `Only the agent's own manual can say what ${title} does unasked.`;
	if (mode !== undefined && !askingModes.includes(mode)) return `${title} may make changes unasked.`;
	return `${title} asks before a change. Unasked: ${unasked.join('; ')}.`;
}

/** What a person may rely on, and what else they should know before they do. */
export const termsOf = (launch: AgentLaunch, mode?: string): string =>
	[promiseOf(launch, mode), ...(launch.guarantee.notes ?? [])].join(' ');

function refuseReadable(seeds: readonly string[], {readsAlso = []}: Guarantee, {title}: AgentKind): void {
	const exposed = seeds.find(seed => readsAlso.some(each => isInside(seed, each)));
	if (exposed === undefined) return;
	const problem = `The seed ${safeLine(exposed)} is under ${readsAlso.join(' or ')}, which ${title} reads unasked.`;
	throw new Failure('invalid', `${problem} Move it elsewhere, such as to your home folder.`);
}

/** The project's settings that the agent will obey. */
const settingsInForce = (place: Place): string[] =>
	place.kind.settings?.ignoresUntrusted && !isTrusted(place) ? [] : projectSettingsOf(place);

function refuseAllowances(place: Place): void {
	const {kind, env} = place;
	const found = kind.settings?.allowances(settingsInForce(place), env) ?? [];
	if (found.length === 0) return;
	const lines = new Set(found.map(({file, what}) => `  ${safeLine(`${file}: ${what}`)}`));
	const problem = `These would allow a step without the approvers, and ${kind.title} cannot be made to ignore them:`;
	const remedy = 'Take them out, or serve it from an account with settings of its own.';
	throw new Failure('invalid', [problem, '', ...lines, '', remedy].join('\n'));
}

const nameOf = (file: string, {folder}: Place): string => safeLine(path.relative(folder, file));

const notesOnIgnored = (place: Place, inForce: readonly string[]): string[] =>
	projectSettingsOf(place)
		.filter(file => !inForce.includes(file))
		.map(file => `It ignores ${nameOf(file, place)}, since it does not trust this folder.`);

const runsOf = (place: Place, inForce: readonly string[]): string[] =>
	inForce.flatMap(file =>
		commandsIn(file).map(command => `${nameOf(file, place)} is trusted, and runs unasked: ${command}`),
	);

/** Prepares each process of one agent, and refuses one that could not keep our promise. */
export class Launcher {
	#kind: AgentKind;
	#expectsRules = false;

	constructor(readonly settings: LaunchSettings) {
		this.#kind = kindBehind(settings.kind);
	}

	get kind(): AgentKind {
		return this.#kind;
	}

	/** Throws if the settings that are there now keep the agent from working. A checkout can bring new ones at any time. */
	check(): Place {
		const {folder, trustedAs, trustsFolder, hasApprovers, separatesSenders} = this.settings;
		const place = {kind: this.#kind, folder, trustedAs, env: this.settings.env()};
		if (trustsFolder && place.kind.settings && !isTrusted(place)) recordTrust(place);
		const untrusted = untrustedSettingsOf(place);
		if (!untrusted.every(file => this.#holdsOwnAnswers(file))) {
			const remedy = separatesSenders
				? 'If you trust it, add --trust-folder.'
				: 'Start agent-console run there, to be asked.';
			throw new UntrustedFolder(place, untrusted, remedy);
		}

		if (hasApprovers) refuseAllowances(place);
		return place;
	}

	async launch(): Promise<AgentLaunch> {
		const {folder, mode, hasApprovers, separatesSenders, passedVariables = [], seeds = []} = this.settings;
		const place = this.check();
		const {kind} = place;
		// With approvers, a hook of ours for prompts must not answer in their place.
		const env = {...place.env, PWD: folder, ...(hasApprovers && {AGENT_CONSOLE_APPROVERS: '1'})};
		const command = runnable(this.settings.kind.command, env);
		const isWrapped = kind !== this.settings.kind;
		await checkGates(place);
		const projectFiles = settingsInForce(place);
		const start = {command, isWrapped, folder, env, mode, hasApprovers, separatesSenders, passedVariables};
		const {guarantee, ...launch} = await kind.launch({...start, projectFiles, isTrusted: isTrusted(place)});
		refuseReadable(seeds, guarantee, kind);
		const notes = [...(guarantee.notes ?? []), ...notesOnIgnored(place, projectFiles)];
		// We cannot see whether a wrapper passed our rules on.
		const unasked = isWrapped ? undefined : guarantee.unasked;
		const projectRuns = runsOf(place, projectFiles);
		return {...launch, kind, folder, guarantee: {...guarantee, notes, unasked}, projectRuns};
	}

	/** From now on, it is launched as the agent that it says it is. */
	recognise(reportedName: string | undefined): void {
		this.#kind = kindReportedAs(reportedName, this.#kind);
	}

	/** A person has answered "always", which the agent may save in the project. That alone needs no trust for now. */
	expectRules(): void {
		this.#expectsRules = true;
	}

	#holdsOwnAnswers(file: string): boolean {
		const name = this.#kind.settings?.savesRulesIn;
		return this.#expectsRules && file.endsWith(`/${name}`) && Object.keys(settingsAt(file)).join() === 'permissions';
	}
}
