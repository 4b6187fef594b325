import type {Env} from '../../library/connection/options.js';
import {Failure} from '../../library/protocol/failure.js';
import {runnable} from '../programs/find.js';
import {safeLine} from '../text/safe.js';
import type {AgentKind, Audience, Guarantee, Launch} from './agents/kind.js';
import {knownAgents} from './agents/known.js';
import {isInside} from './folder.js';

export type LaunchSettings = Audience & {
	readonly kind: AgentKind;
	/** With its symbolic links resolved. */
	readonly folder: string;
	/** The folder whose trust counts, if that is another: the main checkout, for a worktree. */
	readonly trustedAs?: string;
	/** The variables of the moment. The agent gets them, so they must hold no secret of ours. */
	env(): Env;
	readonly mode?: string;
	/** Files that the agent must not be able to read unasked. */
	readonly seeds?: readonly string[];
};

/** A launch, and the agent that it starts. */
export type AgentLaunch = Launch & {readonly kind: AgentKind};

/** What a person may rely on, in one or two sentences. With no mode, it is said of the one that a session starts in. */
export function promiseOf({kind: {title}, guarantee: {askingModes, unasked}}: AgentLaunch, mode?: string): string {
	if (unasked === undefined) return `Only the agent's own manual can say what ${title} does unasked.`;
	if (mode !== undefined && !askingModes.includes(mode)) return `${title} may make changes unasked.`;
	return `${title} asks before a change. Unasked: ${unasked}; whatever its own settings allow.`;
}

function refuseReadable(seeds: readonly string[], {readsAlso = []}: Guarantee, {title}: AgentKind): void {
	const exposed = seeds.find(seed => readsAlso.some(each => isInside(seed, each)));
	if (exposed === undefined) return;
	const problem = `The seed ${safeLine(exposed)} is under ${readsAlso.join(' or ')}, which ${title} reads unasked.`;
	throw new Failure('invalid', `${problem} Move it elsewhere, such as to your home folder.`);
}

/** Prepares each process of one agent, and refuses one that could not keep our promise. */
export class Launcher {
	#kind: AgentKind;

	constructor(private readonly settings: LaunchSettings) {
		this.#kind = settings.kind;
	}

	get kind(): AgentKind {
		return this.#kind;
	}

	async launch(): Promise<AgentLaunch> {
		const {folder, mode, hasApprovers, separatesSenders, seeds = []} = this.settings;
		const {kind} = this;
		const env = {...this.settings.env(), PWD: folder};
		const command = runnable(this.settings.kind.command, env);
		const isWrapped = kind !== this.settings.kind;
		const launch = await kind.launch({command, isWrapped, folder, env, mode, hasApprovers, separatesSenders});
		refuseReadable(seeds, launch.guarantee, kind);
		// We cannot see whether a wrapper passed our rules on.
		return {...launch, kind, guarantee: isWrapped ? {askingModes: launch.guarantee.askingModes} : launch.guarantee};
	}

	/** An unknown program may say that it is an agent which we know. From then on, it is launched as that. */
	recognise(reportedName: string | undefined): void {
		if (this.#kind.release) return;
		this.#kind = knownAgents.find(({release}) => release.reportsAs === reportedName) ?? this.#kind;
	}
}
