import {newUserSeed} from '../../source/library/identity/keys.ts';
import {AgentService, signerFromSeed} from '../../source/library/index.ts';

/** A person who says yes at once. */
export async function startApprover(nc) {
	const signingKey = signerFromSeed(newUserSeed());
	const service = new AgentService({nc, agent: 'human', owner: 'alice', name: 'bench', signingKey});
	service.onPrompt((_envelope, stream) => (stream.asksForDecision ? stream.decide('approve') : stream.send('yes')));
	await service.start();
	return {address: service.address, key: signingKey.user};
}
