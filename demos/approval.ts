// An agent that is also a caller: it finds a person on the bus, and acts only on their yes.
import {
	type Agent,
	AgentService,
	type Connection,
	discover,
	Failure,
	prompt,
	RequestRejectedError,
} from 'agent-console';
import {isYes, readReply} from './lib/answers.js';
import {log, runAgent} from './lib/run.js';

const maxTaskLength = 500;

async function findPerson(nc: Connection, address: string | undefined): Promise<Agent> {
	const people = (await discover(nc)).filter(each => (address ? each.address === address : each.agent === 'human'));
	const [person] = people;
	if (!person) throw new RequestRejectedError(404, `${address ?? 'a person'} must run agent-console host first`);
	// Who may approve is not something to guess.
	if (people.every(each => each.address === person.address)) return person;
	throw new RequestRejectedError(409, 'several people are on the bus; start this agent with --approver');
}

const about = 'Takes a prompt as a task, asks a person for approval, and only then pretends to do it.';
const flags = {approver: 'the address to ask (default: the only person on the bus)'};

await runAgent({about, flags}, (common, {approver}) =>
	new AgentService({...common, agent: 'approval', description: about, attachmentsOk: false}).onPrompt(
		async (envelope, stream) => {
			// Refused rather than shortened, so that the person sees all that they approve.
			if (envelope.prompt.length > maxTaskLength) {
				throw new RequestRejectedError(400, `a task has at most ${maxTaskLength} characters`);
			}

			// Quoted, so that the caller's words cannot pass for ours.
			const task = JSON.stringify(envelope.prompt);
			const person = await findPerson(common.nc, approver);
			await stream.status(`asking ${person.address}`);
			const question = `A caller (${stream.sender.trust}) wants me to do this: ${task}\nReply yes to allow it; anything else denies.`;
			const answer = await prompt(common.nc, person, question)
				.then(reply => readReply(reply, stream.signal))
				.catch(error => {
					if (!(error instanceof Failure)) throw error;
					// Declined, expired or cut short. Even if a "yes" had begun to arrive, it does not count.
					log(`Did not do ${task}: ${error.message}`);
					throw new RequestRejectedError(403, `not approved: no complete reply came from ${person.address}`);
				});

			// A complete reply is not yet consent: "no" is one too.
			if (!isYes(answer)) {
				log(`Did not do ${task}: the reply was ${answer}`);
				throw new RequestRejectedError(403, `not approved: the reply from ${person.address} was not yes`);
			}

			log(`Pretending to do ${task}.`);
			await stream.send(`The reply from ${person.address} was yes, so I pretended to do it.`);
		},
	),
);
