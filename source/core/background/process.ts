import manifest from '../../../package.json' with {type: 'json'};
import {type Connection, type ConnectOptions, closeConnection, dial} from '../../library/connection/connect.js';
import type {Env} from '../../library/connection/options.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {messageOf} from '../../library/protocol/failure.js';
import type {Project} from '../coding-agents/project.js';
import {ProjectAgents} from './agents.js';
import {Clients} from './clients.js';
import {startController} from './controller.js';
import {ProcessLog} from './log.js';
import {type ClientMessage, protocol, type ToClient} from './messages.js';
import {Notifications} from './notifications.js';
import {ProjectSocket} from './socket.js';
import {ReplyStore} from './store.js';

const tickMs = 500;

const cannotSpeak = `Agents of agent-console ${manifest.version} are at work in this project, and this release cannot speak to them.
Attach with that release, wait until run --list no longer shows them, or end them with: agent-console run --stop`;

const diskFailed = 'The disk has refused replies, so one that is open may have holes. Free some space.';

export type ProcessBus = {
	loginOf(name: 'person' | 'agents'): ConnectOptions;
	keyOf(name: 'person'): string;
	readonly closed: Promise<unknown>;
	stop(): Promise<void>;
};

export type StartBus = (config: string, onLog: (line: string) => void) => Promise<ProcessBus>;

type Running = {readonly bus: ProcessBus; readonly nc: Connection; readonly agents: ProjectAgents};

function replaceEnv(env: Env): void {
	for (const name of Object.keys(process.env)) delete process.env[name];
	Object.assign(process.env, env);
}

/** A project's private server and agents. It ends once nobody is attached and no prompt is open. */
export class BackgroundProcess {
	/** Set while the `run` that started it has yet to join. */
	isAwaited = true;
	readonly #socket: ProjectSocket;
	readonly #store: ReplyStore;
	readonly #log: ProcessLog;
	readonly #notifications: Notifications;
	readonly #clients = new Clients(() => this.#notifications.setAttended(this.#clients.hasConsole));
	readonly #connected = new Set<ToClient>();
	readonly #ending = new AbortController();
	#starting?: Promise<Running>;
	#running?: Running;
	/** Joins take turns, since each may add agents. */
	#joining = Promise.resolve();
	#hasServed = false;
	#wasIdle = false;
	#toldSessions = '';

	constructor(
		private readonly project: Project,
		private readonly startBus: StartBus,
	) {
		const folder = project.historyFolder;
		this.#socket = new ProjectSocket(folder, client => void this.#serve(client));
		this.#store = new ReplyStore(folder);
		this.#log = new ProcessLog(folder, line => this.#clients.tellConsole({type: 'log', ...line}));
		this.#notifications = new Notifications(this.#log.add);
	}

	get #isEnding(): boolean {
		return this.#ending.signal.aborted;
	}

	get #isIdle(): boolean {
		return this.#clients.isEmpty && !this.isAwaited && !this.#running?.agents.isBusy;
	}

	/** Resolves when it has ended. `onListening` hears once a process of this project listens, which may be another. */
	async run(onListening: () => void): Promise<void> {
		const ended = new Promise(resolve => this.#ending.signal.addEventListener('abort', resolve));
		const isOurs = await this.#socket.claim();
		if (isOurs) this.#starting = this.#start();
		onListening();
		if (!isOurs) return;
		this.#log.add(`The background process has started, as process ${process.pid}.`);
		this.#starting?.catch(error => this.#log.add(messageOf(error)));
		const ticker = setInterval(() => this.#tick(), tickMs);
		await ended;
		clearInterval(ticker);
		await this.#shutDown();
	}

	end(why: string): void {
		if (!this.#isEnding) this.#log.add(`The background process ends, as ${why}.`);
		this.#ending.abort();
	}

	async #start(): Promise<Running> {
		const log = this.#log.add;
		const bus = await this.startBus(this.#store.serverConfig, line => {
			if (!/\[(?:ERR|FTL)\]/.test(line)) return;
			log(`The server says: ${line.replace(/^.*?\[(?:ERR|FTL)\] /, '')}`);
			this.#store.hasFailed ||= /JetStream|store/i.test(line);
		});
		void bus.closed.then(() => this.end('its server has died'));
		const settings = resolveSettings(bus.loginOf('agents'));
		const nc = await dial(settings);
		const agents = new ProjectAgents(nc, this.project, bus.keyOf('person'), {
			log,
			onChange: () => this.#tellSessions(),
			onPrompt: (...given) => this.#notifications.follow(...given),
		});
		await Promise.all([
			this.#store.open(nc, settings).catch(error => log(`Replies cannot be kept. ${messageOf(error)}`)),
			startController(nc, this.project, agents, log),
		]);
		this.#running = {bus, nc, agents};
		return this.#running;
	}

	#tick(): void {
		// A prompt from a console that has just been killed may still be on its way.
		if (this.#isIdle && this.#wasIdle) this.end('it has nothing to do');
		this.#wasIdle = this.#isIdle;
		this.#tellSessions();
		this.#store.checkDisk();
		if (!this.#socket.isOurs) void this.#listenAgain();
	}

	async #listenAgain(): Promise<void> {
		const isBack = this.project.hasState && (await this.#socket.claim().catch(() => false));
		if (!isBack && !this.#socket.isOurs) this.end('its files have been deleted');
	}

	#tellSessions(): void {
		const sessions = this.#running?.agents.list() ?? [];
		const told = JSON.stringify(sessions.map(({since, ...rest}) => rest));
		if (told !== this.#toldSessions) this.#clients.tellConsole({type: 'sessions', sessions});
		this.#toldSessions = told;
	}

	async #serve(client: ToClient): Promise<void> {
		this.#connected.add(client);
		for (let message = await client.next(); message; message = await client.next()) await this.#take(client, message);
		this.#connected.delete(client);
		this.#clients.remove(client);
	}

	async #take(client: ToClient, message: ClientMessage): Promise<void> {
		const agents = this.#isEnding ? undefined : this.#running?.agents;
		if (message.type === 'status') {
			client.send({type: 'status', folder: this.project.folder, pid: process.pid, sessions: agents?.list() ?? []});
		} else if (message.type === 'stop') {
			this.#clients.tellConsole({type: 'stopped'});
			this.end('it was told to stop');
		} else if (message.type === 'join') {
			const refuse = (error: unknown): void => client.send({type: 'refused', text: messageOf(error)});
			this.#joining = this.#joining.then(() => this.#join(client, message)).catch(refuse);
			await this.#joining;
		} else if (message.type === 'focus') {
			if (this.#clients.has(client)) agents?.focus(message.address);
		} else if (message.type === 'leave') {
			this.#clients.remove(client);
			if (this.#isIdle) this.end('it has nothing to do');
			else client.close();
		}
	}

	/** One who joins as the process ends gets no answer, and starts another once the socket closes. */
	async #join(client: ToClient, joining: ClientMessage & {type: 'join'}): Promise<void> {
		const {bus, agents} = await (this.#starting as Promise<Running>);
		if (this.#isEnding) return;
		const store = this.#store;
		const isOtherRelease = joining.version !== manifest.version || joining.protocol !== protocol;
		const isReplaceable = this.#hasServed && (joining.isConsole || !this.#clients.hasConsole);
		const givesWay = isReplaceable && isOtherRelease && !agents.isBusy;
		if (joining.protocol !== protocol && !givesWay) throw new Error(cannotSpeak);
		await this.#clients.add(client, joining);
		if (givesWay && !agents.isBusy) this.end('another release takes its place');
		// A new server gets another chance at the disk. Work that nobody could follow or answer is not worth keeping.
		const needsNewStore = isReplaceable && store.hasFailed && (!(await store.isReadable()) || !agents.isBusy);
		if (needsNewStore) this.end('replies could not be written to the disk');
		if (this.#isEnding) return;

		const isFirst = !this.#hasServed;
		this.#hasServed = true;
		replaceEnv(joining.env);
		if (joining.notify !== undefined) this.#notifications.use(joining.notify);
		const problems = [...(await agents.addAll(joining.agents)), ...(store.hasFailed ? [diskFailed] : [])];
		const [login, sessions, log] = [bus.loginOf('person'), agents.list(), this.#log.latest];
		client.send({type: 'welcome', login, sessions, isFirst, problems, log});
	}

	async #shutDown(): Promise<void> {
		const notified = this.#notifications.close();
		await this.#joining;
		const running = await this.#starting?.catch(() => undefined);
		if (running) await this.#stop(running);
		this.#socket.remove();
		// The next process need not wait for the command of --notify.
		const hangUp = (): void => this.#connected.forEach(client => void client.close());
		setTimeout(hangUp, 100);
		await notified;
	}

	async #stop({bus, nc, agents}: Running): Promise<void> {
		const isEmpty = await Promise.race([this.#store.settle().catch(() => false), bus.closed.then(() => false)]);
		// With the connection closed first, an open reply has no ending, and so reads as cut off.
		await closeConnection(nc);
		await Promise.all([agents.stopAll(), bus.stop()]);
		if (isEmpty) this.#store.remove();
	}
}
