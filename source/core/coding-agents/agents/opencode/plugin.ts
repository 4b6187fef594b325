// OpenCode has no mode that asks, so this plugin makes it ask. It sees the settings once they are merged.

/** Before it loads any plugin, OpenCode waits for npm, which takes minutes to give up on a machine that is offline. */
export const impatientNpm = {npm_config_fetch_retries: '0', npm_config_fetch_timeout: '15000'};

/** A rule that denies every tool, until the plugin takes it away. So nothing runs if the plugin does not load. */
export const latch = '***';

type PluginOptions = {
	/** Whether the model gets only the tools that we know, and those of MCP servers. A custom tool never asks. */
	readonly hasToolList: boolean;
	/** Paths outside the folder that it may not use. */
	readonly denied: readonly string[];
};

/**
 * The last rule that matches decides, so ours go before the user's, where they can undo no denial. A key such as
 * `read *` matches `read` alone, and leaves the plain key to the user.
 */
export const pluginSource = ({hasToolList, denied}: PluginOptions): string => String.raw`
const hasToolList = ${hasToolList};
const denied = ${JSON.stringify(Object.fromEntries(denied.map(each => [each, 'deny'])))};
const reading = ['read', 'glob', 'grep', 'list', 'lsp', 'skill', 'todowrite', 'invalid'];
const asking = ['bash', 'edit', 'write', 'apply_patch', 'webfetch', 'websearch', 'external_directory', 'doom_loop'];
const resources = ['list_mcp_resources', 'list_mcp_resource_templates', 'read_mcp_resource'];
let servers = [];

const byPattern = rule => (typeof rule === 'string' ? {'*': rule} : rule);
const each = (keys, action) => Object.fromEntries(keys.map(key => [key, action]));

function tightened(rules = {}) {
	const kept = Object.entries(byPattern(rules)).filter(([key, rule]) => key !== '${latch}' && !(key === '*' && rule === 'allow'));
	const tighten = rule => Object.fromEntries(Object.entries(byPattern(rule)).map(([pattern, action]) => [pattern, action === 'allow' ? 'ask' : action]));
	// A subagent's questions never reach an ACP client, so its task would wait for ever.
	return {...Object.fromEntries(kept.map(([key, rule]) => [key, reading.includes(key) ? rule : tighten(rule)])), 'task *': 'deny'};
}

// It asks about the programs in a command, except cd. So "> file" or "export -p > file" would write unasked. Unless
// such a command plainly starts with a program, this puts one first. No "always" covers one that follows a variable.
const noProgram = /^(?:cd|chdir|popd|pushd|(?:push|set)-location|declare|export|local|readonly|typeset|unset|unsetenv|case|for|function|if|select|until|while)$/;

export const makeItAsk = async () => ({
	async config(config) {
		servers = Object.keys(config.mcp ?? {}).map(name => name.replace(/[^\w-]/g, '_') + '_');
		const given = tightened(config.permission);
		config.permission = {
			'**': hasToolList ? 'deny' : 'ask',
			...each([...asking.map(name => name + ' *'), ...servers.map(prefix => prefix + '**')], 'ask'),
			...each(reading.map(name => name + ' *'), 'allow'),
			'read *': {'*': 'allow', '*.env': 'ask', '*.env.*': 'ask', '*.env.example': 'allow'},
			...given,
			external_directory: {...given.external_directory, ...denied},
		};
		for (const agent of Object.values(config.agent)) agent.permission = tightened(agent.permission);
		// Our rules come after the one with which plan mode denies edits.
		config.agent.plan.permission = {'edit *': 'deny', ...config.agent.plan.permission};
	},
	async 'tool.execute.before'({tool}, {args}) {
		const isListed = [...reading, ...asking, ...resources].includes(tool) || servers.some(prefix => tool.startsWith(prefix));
		if (hasToolList && !isListed) throw new Error('This tool would run unasked, so it is turned off.');
		if (tool !== 'bash' || !/[<>]/.test(args.command)) return;
		const [, first] = /^(?:cd [\w./-]+ && )?([a-z./][\w./-]*) +[^ (]/.exec(args.command) ?? [];
		if (!first || noProgram.test(first)) args.command = 'ASK=1 true; ' + args.command;
	},
	async 'shell.env'(_, {env}) {
		for (const [name, ours] of Object.entries(${JSON.stringify(impatientNpm)})) if (process.env[name] === ours) env[name] = undefined;
	},
});
`;
