// Step 1: an agent that replies, and that knows who is calling, so that it never mixes two conversations up.
import {AgentService, formatAgentId} from 'agent-console';
import QuickLRU from 'quick-lru';
import {runAgent} from './lib/run.js';

const maxSenders = 100;
const maxTurns = 5;
const maxRememberedLength = 200;

const memory = new QuickLRU<string, readonly string[]>({maxSize: maxSenders});

const about = 'Repeats each prompt, names its sender, and recalls what a verified sender said before.';

await runAgent({about}, common =>
	new AgentService({...common, agent: 'echo', description: about, attachmentsOk: false}).onPrompt(
		async ({prompt}, stream) => {
			const {sender} = stream;
			await stream.send(`You said: ${prompt}\n\n`);
			await stream.send(
				`Sender: ${sender.trust}${sender.trust === 'unsigned' ? '' : ` ${formatAgentId(sender.id)}`}\n\n`,
			);
			// Anyone can claim an ID, and unsigned callers all look alike, so neither gets a memory.
			if (sender.trust !== 'verified') return stream.send('I remember only verified senders.');

			// A signature proves the user key. The account is only the signer's word.
			const earlier = memory.get(sender.id.user) ?? [];
			// A plain slice would keep the whole prompt alive.
			const kept = [...prompt.slice(0, maxRememberedLength)].join('').toWellFormed();
			memory.set(sender.id.user, [...earlier, kept].slice(-maxTurns));
			const list = earlier.map(text => `\n- ${text}`).join('');
			await stream.send(list ? `Earlier you said:\n${list}` : 'I remember nothing earlier from you.');
		},
	),
);
