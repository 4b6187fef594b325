import {type Agent, AgentError, type Connection, discover, prompt} from 'agent-console';
import {isYes, readReply} from '../lib/answers.js';
import {type Script, type ScriptContext, scriptedService, typeOut} from './script.js';

async function waitForPerson(context: ScriptContext, nc: Connection): Promise<Agent> {
	for (;;) {
		await context.pause(2000);
		const person = (await discover(nc)).find(({agent}) => agent === 'human');
		if (person) return person;
	}
}

/** Asks about one release, and says what came of it. The connection has a key, so the question is signed. */
async function askAbout(release: number, context: ScriptContext, nc: Connection): Promise<string> {
	const question = `May I deploy release ${release}? This is only pretend. Reply yes to allow it; anything else denies.`;
	try {
		const person = await waitForPerson(context, nc);
		const answer = await readReply(await prompt(nc, person, question), context.signal);
		const result = isYes(answer) ? 'I pretended to deploy' : 'That is not a yes, so I held back';
		return `You replied ${JSON.stringify(answer)}. ${result} release ${release}.`;
	} catch (error) {
		const isDeclined = error instanceof AgentError && error.code === 403;
		return `${isDeclined ? 'You declined' : 'No answer reached me'}, so I held back release ${release}.`;
	}
}

export const deployer: Script = async context => {
	const nc = await context.connect();
	let release = 0;
	let outcome: string | undefined;

	async function askNext(): Promise<void> {
		outcome = undefined;
		outcome = await askAbout(++release, context, nc);
	}

	const service = scriptedService(context, {
		nc,
		agent: 'deployer',
		name: 'release',
		description: 'It sends a signed question to your inbox. Answer with Ctrl+O, then prompt it to hear what it did.',
	});
	service.onPrompt(async (_envelope, stream) => {
		const heard = outcome;
		if (heard === undefined) {
			return typeOut(
				context,
				stream,
				`I have no answer about release ${release} yet. I ask in your inbox: press Ctrl+O.`,
			);
		}

		void askNext();
		await typeOut(context, stream, `${heard}\n\nIn a moment I will ask about release ${release}.`);
	});
	await service.start();
	void askNext();
};
