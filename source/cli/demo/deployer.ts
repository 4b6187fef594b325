import {type Agent, AgentError, type Connection, discover, prompt} from '../../library/index.js';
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
	const question = `May I deploy release ${release}? This is only pretend.`;
	try {
		const person = await waitForPerson(context, nc);
		const reply = await prompt(nc, person, question, {confirm: true});
		await reply.text();
		const {by, decision} = reply.receipt?.claims ?? {};
		if (by !== context.approver || !decision)
			return `Nobody I trust signed a decision, so I held back release ${release}.`;
		const result = decision === 'approve' ? 'approval, so I pretended to deploy' : 'rejection, so I held back';
		return `I checked your signed ${result} release ${release}.`;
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
		description: 'It asks for your signed approval. Decide with Ctrl+O, then prompt it to hear what it did.',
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
