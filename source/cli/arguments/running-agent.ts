/** What each coding agent sets for the commands that it runs. */
const agentByVariable = {
	CLAUDECODE: 'Claude Code',
	CODEX_THREAD_ID: 'Codex',
	CODEX_SANDBOX: 'Codex',
	CODEX_CI: 'Codex',
	GEMINI_CLI: 'Gemini CLI',
	OPENCODE: 'OpenCode',
};

/** Says which coding agent is running this command, if one is. Some give it a terminal, so that proves nothing. */
export function runningAgent(others: Readonly<Record<string, string>> = {}): string | undefined {
	const [variable, agent] = Object.entries({...agentByVariable, ...others}).find(([name]) => process.env[name]) ?? [];
	return agent && `${agent} is running this command (${variable} is set)`;
}
