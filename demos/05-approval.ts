// Step 5: the agent is a caller too. It asks a person, and acts only on a receipt that proves their approval.
import {AgentService, confirm, KeyList, RequestRejectedError, summaryOf} from 'agent-console';
import {userKey} from './lib/keys.js';
import {log, runAgent} from './lib/run.js';

const maxTaskLength = 500;

const about = 'Takes a prompt as a task, asks a person for approval, and only then pretends to do it.';
const flags = {approver: 'the public key of the person who may approve (required)'};

await runAgent({about, flags}, (common, {approver}) => {
	// A key stands for itself, so the list can be empty. For names and groups, use KeyList.parse on a trusted-keys file.
	const policy = {from: [userKey(approver, '--approver')]};
	const keys = new KeyList();
	return new AgentService({...common, agent: 'approval', description: about, attachmentsOk: false}).onPrompt(
		async (envelope, stream) => {
			// Refused rather than shortened, so that the person sees all that they approve.
			if (envelope.prompt.length > maxTaskLength) {
				throw new RequestRejectedError(400, `a task has at most ${maxTaskLength} characters`);
			}

			// Quoted, so that the caller's words cannot pass for ours.
			const task = JSON.stringify(envelope.prompt);
			const text = `A caller (${stream.sender.trust}) wants me to do this: ${task}`;
			await stream.status('waiting for the approver, who must run agent-console host');
			// If our own caller cancels, the signal takes the request out of the person's inbox.
			const result = await confirm(common.nc, {text, policy, keys, signal: stream.signal});
			if (result.decision !== 'approved') {
				log(`Did not do ${task}: ${summaryOf(result)}.`);
				throw new RequestRejectedError(403, 'not approved');
			}

			log(`Pretending to do ${task}. The proof is this receipt:`);
			console.log(JSON.stringify(result.evidence[0]?.receipt.envelope));
			await stream.send(`It was ${summaryOf(result)}, so I pretended to do it.`);
		},
	);
});
