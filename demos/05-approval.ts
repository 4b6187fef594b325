// Step 5: the agent is a caller too. It asks a person, and acts only on a receipt that proves their approval.
import {
	type Agent,
	AgentService,
	type Connection,
	discover,
	Failure,
	prompt,
	type Receipt,
	RequestRejectedError,
} from 'agent-console';
import {readReply} from './lib/answers.js';
import {userKey} from './lib/keys.js';
import {log, runAgent} from './lib/run.js';

const maxTaskLength = 500;

/** Anyone can name a key in a registration, so this only says where to ask. */
async function findPerson(nc: Connection, key: string): Promise<Agent> {
	const person = (await discover(nc)).find(
		({agent, metadata}) => agent === 'human' && (metadata.signing_nkey ?? metadata.user_nkey) === key,
	);
	if (!person) throw new RequestRejectedError(404, 'the approver must run agent-console host first');
	return person;
}

/** The library gives a receipt only if it is about exactly this request and this reply. */
async function askToDecide(nc: Connection, person: Agent, text: string, signal: AbortSignal) {
	const reply = await prompt(nc, person, text, {confirm: true});
	// If our own caller gives up, the request leaves the person's inbox.
	signal.addEventListener('abort', () => reply.cancel('no longer needed').catch(() => {}));
	await readReply(reply, signal);
	return reply.receipt;
}

// Whoever may subscribe at the person's address can reply "yes", and can sign it with a key of their own.
const isApproval = (receipt: Receipt | undefined, key: string): receipt is Receipt =>
	receipt?.claims.by === key && receipt.claims.decision === 'approve';

const about = 'Takes a prompt as a task, asks a person for approval, and only then pretends to do it.';
const flags = {approver: 'the public key of the person who may approve (required)'};

await runAgent({about, flags}, (common, {approver}) => {
	const key = userKey(approver, '--approver');
	return new AgentService({...common, agent: 'approval', description: about, attachmentsOk: false}).onPrompt(
		async (envelope, stream) => {
			// Refused rather than shortened, so that the person sees all that they approve.
			if (envelope.prompt.length > maxTaskLength) {
				throw new RequestRejectedError(400, `a task has at most ${maxTaskLength} characters`);
			}

			// Quoted, so that the caller's words cannot pass for ours.
			const task = JSON.stringify(envelope.prompt);
			const person = await findPerson(common.nc, key);
			await stream.status(`asking ${person.address}`);
			const question = `A caller (${stream.sender.trust}) wants me to do this: ${task}`;
			const receipt = await askToDecide(common.nc, person, question, stream.signal).catch(error => {
				if (!(error instanceof Failure)) throw error;
				log(`No decision came: ${error.message}`);
				return undefined;
			});
			if (!isApproval(receipt, key)) {
				log(`Did not do ${task}.`);
				throw new RequestRejectedError(403, 'not approved');
			}

			log(`Pretending to do ${task}. The proof is this receipt:`);
			console.log(JSON.stringify(receipt.envelope));
			await stream.send(`The approver signed for it at ${receipt.claims.at}, so I pretended to do it.`);
		},
	);
});
