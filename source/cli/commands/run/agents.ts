import {AgentHost} from '../../../core/coding-agents/host.js';
import type {Project} from '../../../core/coding-agents/project.js';
import {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import {type Connection, closeConnection, connect} from '../../../library/connection/connect.js';
import {shown} from '../../../library/connection/files.js';
import type {Env} from '../../../library/connection/options.js';
import {messageOf} from '../../../library/protocol/failure.js';
import type {PrivateBus} from '../../nats-server/private-bus.js';
import {note} from '../../script/output.js';
import type {Candidate} from './choose.js';

/** How long an agent's question waits: a day, since the person may have left their desk. */
const answerWithinSeconds = 24 * 3600;

/** The agents of one `run`, on its private bus. */
export class LocalAgents {
	/** Hears what the agents' services log once they have started. */
	log: (line: string) => void = () => {};
	onLost: (error: unknown) => void = () => {};
	#joined?: Promise<{nc: Connection; host: AgentHost}>;

	constructor(
		private readonly bus: PrivateBus,
		private readonly project: Project,
		private readonly env: Env,
	) {}

	/** Resolves with the agent's address, or with why it did not start. */
	async start({kind, folder, mode}: Candidate, signal: AbortSignal): Promise<{address?: string; problem?: string}> {
		const {bus, project, env} = this;
		const label = folder === project.folder ? kind.title : `${kind.title} in ${shown(folder)}`;
		let early: string[] | undefined = [];
		const log = (line: string): void => void (early ? early.push(line) : this.log(`${label}: ${line}`));
		try {
			const name = project.tokenFor(folder);
			this.#joined ??= connect(bus.loginOf('agents')).then(nc => ({nc, host: new AgentHost(nc)}));
			const {host} = await this.#joined;
			const settings = {
				kind,
				agent: kind.agent,
				name,
				folder,
				mode,
				env: () => env,
				describe: (promise: string) => `${kind.title} works in ${shown(folder)}. ${promise}`,
				allow: [bus.keyOf('person')],
				trusted: new TrustedKeys(undefined, [{name: 'you', key: bus.keyOf('person'), comment: ''}]),
				concurrency: 1,
				answerWithinSeconds,
				allowsAlways: true,
				separatesSenders: false,
			};
			const served = await host.start(settings, {log, onLost: error => this.onLost(error)}, {signal});
			early = undefined;
			note(`${label} is ready.`);
			return {address: served.address};
		} catch (error) {
			return {problem: [messageOf(error), ...(early ?? [])].join('\n')};
		}
	}

	/** Resolves once every agent, and all that it started, has ended. */
	async stop(): Promise<void> {
		const joined = await this.#joined?.catch(() => undefined);
		await joined?.host.stopAll();
		if (joined) await closeConnection(joined.nc).catch(() => {});
	}
}
