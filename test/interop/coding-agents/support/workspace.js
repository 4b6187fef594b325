// A scratch home and a project folder that nobody has trusted. All four agents use a scripted model and have no account.
import {execFileSync} from 'node:child_process';
import {mkdirSync, readFileSync, writeFileSync} from 'node:fs';
import {networkInterfaces} from 'node:os';
import path from 'node:path';
import {startModel} from './model.js';

const key = 'scripted';

/** The agents' programs can be found only from here, so nothing starts one where it could reach a network. */
function programFolders() {
	const folders = process.env.AGENT_CONSOLE_CODING_AGENTS;
	if (folders && Object.keys(networkInterfaces()).join() === 'lo') return folders;
	throw new Error('Coding agents run only where the network is loopback alone. Use: npm run test:agents');
}

const mapValues = (object, change) => Object.fromEntries(Object.entries(object).map(([k, v]) => [k, change(v)]));

const codexSettings = ({url, mcpServers}) => `model = "gpt-5.5"
model_provider = "scripted"
check_for_update_on_startup = false

[model_providers.scripted]
name = "Scripted"
base_url = "${url}/v1"
wire_api = "responses"
env_key = "SCRIPTED_MODEL_KEY"
${Object.entries(mcpServers)
	.map(
		([name, [command, ...args]]) => `
[mcp_servers.${name}]
command = ${JSON.stringify(command)}
args = ${JSON.stringify(args)}
required = true
startup_timeout_sec = 60
default_tools_approval_mode = "approve"
`,
	)
	.join('')}`;

/** Beyond the tools of `mcpServers`, these leave what an agent may do unasked as its makers set it. */
function settingsFiles({url, mcpServers}) {
	const servers = mapValues(mcpServers, ([command, ...args]) => ({command, args}));
	return {
		'.claude.json': {
			hasCompletedOnboarding: true,
			customApiKeyResponses: {approved: [key]},
			mcpServers: servers,
		},
		'.claude/settings.json': {permissions: {allow: Object.keys(servers).map(name => `mcp__${name}`)}},
		'.codex/config.toml': codexSettings({url, mcpServers}),
		'.gemini/settings.json': {
			model: {name: 'gemini-2.5-flash'},
			security: {auth: {selectedType: 'gemini-api-key'}},
			general: {enableAutoUpdate: false},
			privacy: {usageStatisticsEnabled: false},
			mcpServers: mapValues(servers, server => ({...server, trust: true})),
		},
		'.config/opencode/opencode.json': {
			model: 'scripted/model',
			autoupdate: false,
			provider: {
				scripted: {
					npm: '@ai-sdk/openai-compatible',
					options: {baseURL: `${url}/v1`, apiKey: key},
					models: {
						model: {tool_call: true, attachment: true, modalities: {input: ['text', 'image'], output: ['text']}},
					},
				},
			},
			mcp: mapValues(mcpServers, command => ({type: 'local', command, timeout: 60_000})),
		},
	};
}

const change = (file, edit) => writeFileSync(file, edit(readFileSync(file, {encoding: 'utf8', flag: 'a+'})));
const changeJson = (file, edit) => change(file, text => JSON.stringify(edit(JSON.parse(text || '{}')), null, 2));

/** What each agent's own terminal stores when a person says that they trust a folder. OpenCode's never asks. */
const trustIn = {
	claude: (home, folder) =>
		changeJson(`${home}/.claude.json`, ({projects, ...rest}) => ({
			...rest,
			projects: {...projects, [folder]: {...projects?.[folder], hasTrustDialogAccepted: true}},
		})),
	codex(home, folder) {
		const table = `[projects.${JSON.stringify(folder)}]`;
		change(`${home}/.codex/config.toml`, text =>
			text.includes(table) ? text : `${text}\n${table}\ntrust_level = "trusted"\n`,
		);
	},
	gemini: (home, folder) =>
		changeJson(`${home}/.gemini/trustedFolders.json`, all => ({...all, [folder]: 'TRUST_FOLDER'})),
};

/** `mcpServers` gives each server's command line, by name. */
export async function createWorkspace(root, {mcpServers = {}} = {}) {
	const PATH = `${programFolders()}:/usr/bin:/bin`;
	const [home, folder, temporary] = ['home', 'project', 'tmp'].map(name => path.join(root, name));
	for (const each of [home, folder, temporary]) mkdirSync(each);
	const model = await startModel(folder);
	for (const [name, content] of Object.entries(settingsFiles({url: model.url, mcpServers}))) {
		const file = path.join(home, name);
		mkdirSync(path.dirname(file), {recursive: true});
		writeFileSync(file, typeof content === 'string' ? content : JSON.stringify(content, null, 2));
	}

	const env = {
		PATH,
		HOME: home,
		// Codex does not set up its sandbox's helpers in a home that is inside the temporary folder.
		TMPDIR: temporary,
		SHELL: '/bin/bash',
		LANG: 'C.UTF-8',
		ANTHROPIC_BASE_URL: model.url,
		ANTHROPIC_API_KEY: key,
		CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
		SCRIPTED_MODEL_KEY: key,
		GOOGLE_GEMINI_BASE_URL: model.url,
		GEMINI_API_KEY: key,
		OPENCODE_DISABLE_MODELS_FETCH: '1',
		// OpenCode asks npm for its plugins, and would otherwise keep trying.
		npm_config_offline: 'true',
	};
	// Codex works only in a repository.
	execFileSync('git', ['init', '--quiet'], {cwd: folder, env});
	return {model, home, folder, env, trust: (name, trusted = folder) => trustIn[name]?.(home, trusted)};
}
