import {
	type CallToolResult,
	type InputRequiredResult,
	isInputRequiredResult,
	McpServer,
	type ServerContext,
} from '@modelcontextprotocol/server';
import {StdioServerTransport, serveStdio} from '@modelcontextprotocol/server/stdio';
import manifest from '../../../package.json' with {type: 'json'};
import {Roots} from '../../core/mcp/roots.js';
import {safe, safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import type {ConnectOptions} from '../../library/connection/options.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {onInterrupt} from '../script/interrupts.js';
import {note} from '../script/output.js';
import {BusAccess} from './mcp/bus-access.js';
import {definitions, instructions, type ToolName} from './mcp/definitions.js';
import {type ToolSettings, Tools} from './mcp/tools.js';

export type McpOptions = ToolSettings & {readonly connect: ConnectOptions; readonly roots: readonly string[]};

/** The one door by which text reaches the model. */
function toContent(result: object): CallToolResult['content'] {
	const text = JSON.stringify(result, (_key, value) => (typeof value === 'string' ? safe(value) : value));
	return [{type: 'text', text}];
}

function newServer(tools: Tools, access: BusAccess, maxWaitMs: number): McpServer {
	async function run(
		name: ToolName,
		given: unknown,
		context: ServerContext,
	): Promise<CallToolResult | InputRequiredResult> {
		const deadline = performance.now() + maxWaitMs;
		try {
			// The SDK has checked the arguments against this tool's schema.
			const outcome = await tools[name](given as never, {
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
			return {content: toContent({...outcome, ...open, connection: access.problem})};
		} catch (error) {
			return {
				isError: true,
				content: toContent({error: `${error instanceof Failure ? '' : 'Unexpected error: '}${messageOf(error)}`}),
			};
		}
	}

	const server = new McpServer({name: manifest.name, version: manifest.version}, {instructions});
	for (const name of Object.keys(definitions) as ToolName[]) {
		server.registerTool(name, definitions[name], (given: unknown, context: ServerContext) => run(name, given, context));
	}

	return server;
}

export async function runMcp(options: McpOptions): Promise<number> {
	const roots = new Roots(options.roots);
	options.trusted.load();
	const access = new BusAccess(resolveSettings(options.connect));
	const tools = new Tools(access, roots, options);
	if (process.stdin.isTTY) note('This is an MCP server, for an assistant to start. See: agent-console mcp --help');
	try {
		await new Promise<void>((resolve, reject) => {
			// The SDK closes its transport when stdin ends, when stdout breaks, and on a message that is too long.
			class Transport extends StdioServerTransport {
				override close(): Promise<void> {
					return super.close().finally(resolve);
				}
			}

			onInterrupt(resolve);
			process.on('uncaughtException', reject);
			serveStdio(
				({era}) => {
					const server = newServer(tools, access, options.maxWaitMs);
					tools.person.meet(server.server, era);
					return server;
				},
				{transport: new Transport(), onerror: error => note(`MCP: ${safeLine(error.message)}`)},
			);
		});
		return 0;
	} finally {
		await tools.jobs.close('the assistant has gone');
		await access.bus.close();
	}
}
