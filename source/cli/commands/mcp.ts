import {
	type CallToolResult,
	type InputRequiredResult,
	isInputRequiredResult,
	McpServer,
	type ServerContext,
} from '@modelcontextprotocol/server';
import {serveStdio} from '@modelcontextprotocol/server/stdio';
import manifest from '../../../package.json' with {type: 'json'};
import type {ToolReport} from '../../core/mcp/job.js';
import {PrivateFolder} from '../../core/mcp/private-folder.js';
import {resultText} from '../../core/mcp/result-text.js';
import {Roots} from '../../core/mcp/roots.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {ConnectOptions} from '../../library/connection/options.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {exitCodeOf} from '../script/exit-codes.js';
import {dieIfInterrupted, onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';
import {ToolArguments} from './mcp/arguments.js';
import {BusAccess} from './mcp/bus-access.js';
import {definitions, instructions, type ToolName} from './mcp/definitions.js';
import {type ToolSettings, Tools, withWarnings} from './mcp/tools.js';
import {Transport} from './mcp/transport.js';

export type McpOptions = ToolSettings & {readonly connect: ConnectOptions; readonly roots: readonly string[]};

function newServer(tools: Tools, access: BusAccess, longResults: PrivateFolder, maxWaitMs: number): McpServer {
	const toContent = (report: ToolReport) => [{type: 'text' as const, text: resultText(report, longResults)}];

	async function run(
		name: ToolName,
		read: () => {values: unknown; warnings: string[]},
		context: ServerContext,
	): Promise<CallToolResult | InputRequiredResult> {
		const deadline = performance.now() + maxWaitMs;
		try {
			const {values, warnings} = read();
			const outcome = await tools[name](values as never, {
				context,
				deadline,
				resumed: await tools.person.takeReply(context),
			});
			if (isInputRequiredResult(outcome)) return outcome;
			const {length} = tools.jobs.open;
			const open = length > 0 && {
				open_calls: length,
				open_calls_note: `${count(length, 'call')} still open, until this server exits.`,
			};
			return {content: toContent({...withWarnings(outcome, warnings), ...open, connection: access.problem})};
		} catch (error) {
			return {
				isError: true,
				content: toContent({error: `${error instanceof Failure ? '' : 'Unexpected error: '}${messageOf(error)}`}),
			};
		}
	}

	const server = new McpServer({name: manifest.name, version: manifest.version}, {instructions});
	for (const name of Object.keys(definitions) as ToolName[]) {
		const input = new ToolArguments(definitions[name].inputSchema);
		server.registerTool(
			name,
			{...definitions[name], inputSchema: input.published},
			(given: unknown, context: ServerContext) => run(name, () => input.read(given as object), context),
		);
	}

	return server;
}

export async function runMcp(options: McpOptions): Promise<number> {
	const roots = new Roots(options.roots);
	options.trusted.load();
	const access = new BusAccess(resolveSettings(options.connect));
	const tools = new Tools(access, roots, options);
	const longResults = new PrivateFolder();
	if (process.stdin.isTTY) note('This is an MCP server, for an assistant to start. See: agent-console mcp --help');
	const failure = await new Promise<unknown>(end => {
		onInterrupt(() => end(undefined));
		process.on('uncaughtException', end);
		serveStdio(
			({era}) => {
				const server = newServer(tools, access, longResults, options.maxWaitMs);
				tools.person.meet(server.server, era);
				return server;
			},
			{transport: new Transport(end), onerror: error => note(`MCP: ${safeLine(error.message)}`)},
		);
	});
	await tools.jobs.close('the assistant has gone');
	longResults.remove();
	await access.bus.close();
	exitSoon(failure ? exitCodeOf(failure) : 0);
	if (failure) throw failure;
	return 0;
}

/** Other commands wait until their output has been read, which a client that has stopped reading never does. */
function exitSoon(code: number): void {
	setTimeout(() => {
		dieIfInterrupted();
		process.exit(code);
	}, 1000);
}
