/** What we know of the coding agents. It is much code, which no other command should wait for. */
export const loadAgents = () => import('../../core/coding-agents/agents/known.js');

export const agentNames = async (): Promise<readonly string[]> => (await loadAgents()).agentNames;
