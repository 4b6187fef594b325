// Step 3: the model is a paid service, so there is a key to keep secret, and a choice of who may spend the credit.
import {AgentService} from 'agent-console';
import {chat} from './lib/chat.js';
import {chooseEndpoint, endpointHelp} from './lib/endpoint.js';
import {userKey} from './lib/keys.js';
import {log, runAgent} from './lib/run.js';

const about = `Streams replies from any OpenAI-compatible endpoint. Each prompt stands alone.\n\n${endpointHelp}`;
const flags = {allow: 'user keys that may prompt, with commas (default: anyone)'};

await runAgent({about, flags}, (common, {allow}) => {
	const allowed = allow?.split(',').map(key => userKey(key, '--allow'));
	const endpoint = chooseEndpoint(process.env);
	log(`Using ${endpoint.model} at ${new URL(endpoint.baseUrl).host}.`);
	return new AgentService({
		...common,
		agent: 'llm',
		description: `Streams replies from ${endpoint.model}.`,
		attachmentsOk: false,
		// Anyone can claim a key, so only a verified one counts.
		acceptSender: sender => !allowed || (sender.trust === 'verified' && allowed.includes(sender.id.user)),
		maxConcurrentPrompts: 4,
		promptTimeoutMs: 300_000,
	}).onPrompt(({prompt}, stream) => chat(endpoint, {messages: [{role: 'user', content: prompt}]}, stream));
});
