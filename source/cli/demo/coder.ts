// A coding agent for the demo's tasks. It speaks just enough ACP, and has one fix up its sleeve.
import {appendFileSync, readFileSync, writeFileSync} from 'node:fs';
import {createInterface} from 'node:readline';
import {setTimeout as sleep} from 'node:timers/promises';

export const shopFile = 'total.js';

export const shopCode = `export function total(items) {
	let sum = 0;
	for (const item of items) sum += item.price;
	return sum;
}
`;

const fixes: Readonly<Record<string, {readonly factor: string; readonly reply: string}>> = {
	careful: {
		factor: '(item.quantity ?? 1)',
		reply: `An item with no quantity counts once.

**Type /diff** to review my work. There, \`c\` comments on a line, \`m\` merges, and \`y\` says yes.`,
	},
	quick: {factor: 'item.quantity', reply: 'I had the same prompt, and a git worktree of my own.'},
};

export const coderNames = Object.keys(fixes);

const send = (message: object): void => void process.stdout.write(`${JSON.stringify({jsonrpc: '2.0', ...message})}\n`);

/** Changes a file, and gives what to say of it. */
function work(name: string, prompt: string): string {
	const {factor = '1', reply = ''} = fixes[name] ?? {};
	const code = readFileSync(shopFile, 'utf8');
	if (code === shopCode) {
		writeFileSync(shopFile, code.replace('item.price', `item.price * ${factor}`));
		return `I multiplied each price by \`${factor}\`. ${reply}`;
	}

	appendFileSync('NOTES.md', `${prompt}\n`);
	return 'I am scripted, so I only wrote that into `NOTES.md`. Try /diff, /undo or /merge.';
}

export async function runCoder([name = '']: readonly string[]): Promise<number> {
	const session = {
		sessionId: name,
		modes: {currentModeId: 'default', availableModes: [{id: 'default', name: 'scripted'}]},
	};
	for await (const line of createInterface(process.stdin)) {
		const {id, method, params} = JSON.parse(line);
		const reply = method === 'session/prompt' ? work(name, params.prompt[0].text) : '';
		for (const text of reply.match(/.{1,12}/gsu) ?? []) {
			const update = {sessionUpdate: 'agent_message_chunk', content: {type: 'text', text}};
			send({method: 'session/update', params: {sessionId: name, update}});
			await sleep(25);
		}

		const results: Record<string, object> = {
			initialize: {protocolVersion: 1},
			'session/new': session,
			'session/prompt': {stopReason: 'end_turn'},
		};
		if (id !== undefined) send({id, result: results[method] ?? {}});
	}

	return 0;
}
