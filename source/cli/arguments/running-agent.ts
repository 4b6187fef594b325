import {loadAgents} from './agents.js';

type Marked = {readonly title: string; readonly marks: readonly string[]};

/** Says which coding agent is running this command, if one is. Some give it a terminal, so that proves nothing. */
export async function runningAgent(...others: readonly Marked[]): Promise<string | undefined> {
	for (const {title, marks} of [...(await loadAgents()).knownAgents, ...others]) {
		const variable = marks.find(name => process.env[name]);
		if (variable) return `${title} is running this command (${variable} is set)`;
	}

	return undefined;
}
