// An ACP agent that does what its prompt says. A prompt is the body of an async function, which may use `actions`.
// It speaks the wire format by hand, so that it can also get it wrong. Its one argument is JSON that sets `quirks`.
import {randomUUID} from 'node:crypto';
import fs from 'node:fs';
import {createInterface} from 'node:readline';
import {withControls} from './scripted-acp-controls.js';

const quirks = JSON.parse(process.argv[2] ?? '{}');
const {modes = ['auto', 'default'], capabilities = {loadSession: true}} = quirks;
const AsyncFunction = (async () => {}).constructor;
const waiting = new Map();
const session = {id: '', mode: modes[0], memory: {}};
let [lastId, onCancel] = [0, () => {}];

const send = message => process.stdout.write(`${JSON.stringify({jsonrpc: '2.0', ...message})}\n`);
const update = (sessionUpdate, fields) =>
	send({method: 'session/update', params: {sessionId: session.id, update: {sessionUpdate, ...fields}}});
const say = text => update('agent_message_chunk', {content: {type: 'text', text: String(text)}});
const fileOf = id => `${process.env.HOME}/session-${id}.json`;
const rpcError = (code, message, data) => Object.assign(new Error(message), {code, data});
const offer = () =>
	modes.length > 0 ? {modes: {currentModeId: session.mode, availableModes: modes.map(id => ({id, name: id}))}} : {};

function request(method, params) {
	send({id: ++lastId, method, params: {sessionId: session.id, ...params}});
	return new Promise(resolve => waiting.set(lastId, resolve));
}

/** Gives the kind of the option that was chosen, or `cancelled`. */
async function ask(toolCall, kinds = ['allow_always', 'allow_once', 'reject_always', 'reject_once']) {
	const options = kinds.map(kind => ({kind, optionId: kind, name: `Option ${kind}`}));
	const {outcome} = await request('session/request_permission', {toolCall, options});
	return outcome.optionId ?? outcome.outcome;
}

/** Asks to make a file, as a shell command, and makes it if that is allowed. */
async function touch(name) {
	const toolCallId = randomUUID();
	const rawInput = {command: `touch ${name}`};
	update('tool_call', {toolCallId, title: 'Terminal', name: 'Bash', kind: 'execute', rawInput});
	const choice = await ask({toolCallId});
	if (choice.startsWith('allow')) fs.writeFileSync(name, '');
	update('tool_call_update', {toolCallId, status: choice.startsWith('allow') ? 'completed' : 'failed'});
	return choice;
}

const actions = {
	fs,
	session,
	update,
	say,
	ask,
	touch,
	rpcError,
	cost: (amount, currency = 'USD') => update('usage_update', {used: 1, size: 9, cost: {amount, currency}}),
	cancelled: () => new Promise(resolve => (onCancel = () => resolve('cancelled'))),
	hang: () => new Promise(() => setInterval(() => {}, 1000)),
};

const methods = {
	initialize: () => ({
		protocolVersion: 1,
		agentCapabilities: capabilities,
		agentInfo: quirks.agentInfo,
		authMethods: quirks.logins?.map(id => ({id, name: id})),
	}),
	authenticate({methodId}) {
		fs.appendFileSync(`${process.env.HOME}/logins`, `${methodId}\n`);
		quirks.needsLogin = false;
		return {};
	},
	'session/new'() {
		if (quirks.needsLogin) throw rpcError(-32000, 'Authentication required');
		session.id = randomUUID();
		return {sessionId: session.id, ...offer()};
	},
	'session/resume'({sessionId}) {
		Object.assign(session, {id: sessionId, memory: JSON.parse(fs.readFileSync(fileOf(sessionId), 'utf8'))});
		return offer();
	},
	'session/load'(params) {
		if (!capabilities.loadSession) throw rpcError(-32601, 'Method not found');
		const resumed = methods['session/resume'](params);
		say('A replay.');
		return resumed;
	},
	'session/set_mode'({modeId}) {
		if (!quirks.keepsMode) session.mode = modeId;
		update('current_mode_update', {currentModeId: session.mode});
		return {};
	},
	'session/cancel': () => onCancel(),
	async 'session/prompt'({prompt: [{text}, ...blocks]}) {
		const given = {...actions, blocks, text};
		// What the host itself tells the agent is no script.
		const isWords = /^(?:Your step|At |The branch )/.test(text);
		const script = isWords ? "say('Heard: ' + text)" : text.replace(/^The user writes:/, '');
		const stopReason = await new AsyncFunction(...Object.keys(given), script)(...Object.values(given));
		if (Object.keys(session.memory).length > 0) fs.writeFileSync(fileOf(session.id), JSON.stringify(session.memory));
		return {stopReason: stopReason ?? 'end_turn'};
	},
};

if (quirks.hasControls) withControls({methods, actions, session, request});

createInterface(process.stdin).on('line', async line => {
	const {id, method, params, result} = JSON.parse(line);
	if (!method) return waiting.get(id)(result);
	try {
		const answer = await methods[method](params);
		if (id !== undefined) send({id, result: answer});
	} catch ({code, message, data}) {
		send({id, error: {code: Number.isInteger(code) ? code : -32603, message, data}});
	}
});
