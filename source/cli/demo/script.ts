import {
	AgentService,
	type AgentServiceOptions,
	type Connection,
	encodeActivity,
	type ResponseStream,
} from '../../library/index.js';

/** What the demo tells its fleet. */
export type DemoSettings = {
	/** The text of a key list, in which the person is called `you`. */
	readonly keys: string;
	/** The program and arguments that run agent-console. */
	readonly command: readonly string[];
	/** Called when the person has approved or rejected a change. */
	onDecided(): void;
	/** Goes on to the part about tasks. Missing if git is. */
	onTasksWanted?(): void;
};

/** What a scripted agent is given. */
export type ScriptContext = DemoSettings & {
	/** Logs in with this agent's own key. The fleet closes the connection when it stops. */
	connect(): Promise<Connection>;
	/** Aborted when the fleet stops. */
	readonly signal: AbortSignal;
	/** Waits, and rejects if the signal aborts first. The default signal is the fleet's. */
	pause(ms: number, signal?: AbortSignal): Promise<void>;
	onError(error: unknown): void;
};

/** Resolves once the agent is registered. It plays on in the background. */
export type Script = (context: ScriptContext) => Promise<void>;

type ServiceOptions = Omit<AgentServiceOptions, 'owner'> & {readonly nc: Connection; readonly description: string};

/** A service that says it is scripted, and beats often enough to watch. It stops when its connection closes. */
export const scriptedService = (context: ScriptContext, options: ServiceOptions): AgentService =>
	new AgentService({
		identity: options.nc.identity,
		heartbeatSeconds: 2,
		maxConcurrentPrompts: 8,
		attachmentsOk: false,
		onError: context.onError,
		...options,
		owner: 'scripted',
		description: `Scripted, no model behind it. ${options.description}`,
	});

/** Sends text a few characters at a time, as a model would. */
export async function typeOut(context: ScriptContext, stream: ResponseStream, text: string): Promise<void> {
	for (const piece of text.match(/.{1,12}/gsu) ?? []) {
		await stream.send(piece);
		await context.pause(25, stream.signal);
	}
}

type PretendCall = {readonly name: string; readonly input: object; readonly output: string; readonly ms: number};

/** Shows a tool call, which takes `ms` and does nothing. */
export async function pretend(context: ScriptContext, stream: ResponseStream, call: PretendCall): Promise<void> {
	const {name, input, output, ms} = call;
	await stream.status(encodeActivity({type: 'tool_use', id: name, name, input}));
	await context.pause(ms, stream.signal);
	await stream.status(encodeActivity({type: 'tool_result', id: name, output, isError: false}));
}
