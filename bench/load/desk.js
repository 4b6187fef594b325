import {randomInt} from 'node:crypto';
import {once} from 'node:events';
import {setTimeout as sleep} from 'node:timers/promises';
import {newUserSeed} from '../../source/library/identity/keys.ts';
import {AgentService, connect, discover, prompt, signerFromSeed} from '../../source/library/index.ts';

const callers = 5;
const openForEach = 20;
/** With 100 requests open, that makes 20 answers a second. */
const meanThinkingMs = 5000;

const newSigner = () => signerFromSeed(newUserSeed());

/** A desk's members, who take turns to answer, and callers who keep it full. */
export class DeskLoad {
	#start;
	#isAnswering = new Promise(resolve => {
		this.#start = resolve;
	});

	constructor({url, members}) {
		Object.assign(this, {url, members});
	}

	/** Gives the members' lines of the key list. */
	async join() {
		this.nc = await connect({server: this.url, env: {}, noContext: true});
		const lines = [];
		for (let index = 0; index < this.members; index++) {
			const [owner, signingKey] = [`member${index}`, newSigner()];
			const options = {agent: 'human', owner, name: 'bench', signingKey, maxConcurrentPrompts: 1000};
			await new AgentService({nc: this.nc, ...options}).onPrompt((...request) => this.#take(index, ...request)).start();
			lines.push(`${owner} ${signingKey.user}`);
		}

		return lines;
	}

	startAnswering() {
		this.#start();
	}

	/** Resolves once this many requests have had the right reply. */
	async send(count) {
		const desk = (await discover(this.nc)).find(({name}) => name === 'oncall');
		let next = 0;
		const work = async identity => {
			while (next < count) {
				const text = String(next++);
				const reply = await (await prompt(this.nc, desk, text, {identity})).text();
				if (reply !== `done ${text}`) throw new Error(`request ${text} got "${reply}"`);
			}
		};

		const identities = Array.from({length: callers}, () => ({signer: newSigner(), account: 'BENCH'}));
		await Promise.all(identities.flatMap(identity => Array.from({length: openForEach}, () => work(identity))));
	}

	async #take(index, envelope, {desk, signal}) {
		const ended = once(signal, 'abort');
		if (Number(envelope.prompt) % this.members === index) {
			await this.#isAnswering;
			await sleep(randomInt(2 * meanThinkingMs));
			await desk.answer({text: `done ${envelope.prompt}`, attachments: []});
		}

		await ended;
	}
}
