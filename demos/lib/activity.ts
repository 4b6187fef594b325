import type {ResponseStream} from 'agent-console';

// A convention among agents, outside the specification: a status that is a prefix and JSON. Consoles draw it as a card.

export const reportToolUse = (stream: ResponseStream, id: string, name: string, input: unknown): Promise<void> =>
	stream.status(`tool_use:${JSON.stringify({id, name, input})}`);

export const reportToolResult = (stream: ResponseStream, id: string, output: string, isError = false): Promise<void> =>
	stream.status(`tool_result:${JSON.stringify({tool_use_id: id, output, is_error: isError})}`);

export const reportCost = (stream: ResponseStream, turnUsd: number, totalUsd: number): Promise<void> =>
	stream.status(`cost:${JSON.stringify({turn_cost_usd: turnUsd, total_cost_usd: totalUsd})}`);
