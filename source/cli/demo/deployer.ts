// The demo's story: a change is proposed, the person signs it, it takes effect, and `verify` proves who allowed it.
import {execFile} from 'node:child_process';
import {mkdtemp, rm, writeFile} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import path from 'node:path';
import {promisify} from 'node:util';
import {decisionIn} from '../../core/text/decision-words.js';
import {type AgentService, type Connection, confirm, KeyList, type ResponseStream} from '../../library/index.js';
import {type Script, type ScriptContext, scriptedService, typeOut} from './script.js';

const limitOf = (release: number): number => release * 100;

const diffFor = (release: number): string => `--- a/api.yaml
+++ b/api.yaml
@@ -1,3 +1,3 @@
-release: ${release - 1}
+release: ${release}
 limits:
-  requests_per_minute: ${limitOf(release - 1)}
+  requests_per_minute: ${limitOf(release)}
`;

const verifyArguments = ['verify', 'receipt.json', '--from', 'you', '--attach', 'change.diff'];

/** What the real `verify` command prints about these files. */
async function verify({command: [program = '', ...args], keys}: ScriptContext, receipt: string, diff: string) {
	const cwd = await mkdtemp(path.join(tmpdir(), 'agent-console-demo-'));
	try {
		for (const [name, text] of Object.entries({'receipt.json': receipt, 'change.diff': diff, keys}))
			await writeFile(path.join(cwd, name), text);
		const env = {AGENT_CONSOLE_TRUSTED_KEYS: 'keys'};
		return (await promisify(execFile)(program, [...args, ...verifyArguments], {cwd, env})).stdout;
	} finally {
		await rm(cwd, {recursive: true, force: true});
	}
}

const apiService = (context: ScriptContext, nc: Connection, release: number): AgentService =>
	scriptedService(context, {
		nc,
		agent: 'api',
		name: `release-${release}`,
		description: 'It runs because you approved it.',
	}).onPrompt((_envelope, stream) => stream.send(`I allow ${limitOf(release)} requests a minute.`));

export const deployer: Script = async context => {
	const nc = await context.connect();
	let release = 2;
	let api: AgentService | undefined;

	async function propose(stream: ResponseStream): Promise<void> {
		const say = (text: string) => typeOut(context, stream, text);
		const diff = diffFor(release);
		await say(`Release ${release} raises the API's rate limit. It needs your signed approval.\n\n`);
		await say('**Press Ctrl+O** to read the diff. Then type `yes` or `no`, and press Enter.\n\n');
		const {decision, receiptFile = ''} = await confirm(nc, {
			text: `Deploy release ${release} of the API?`,
			attachments: [{filename: 'change.diff', content: Buffer.from(diff)}],
			policy: {from: ['you']},
			keys: KeyList.parse(context.keys),
			signal: stream.signal,
		});
		if (decision !== 'undecided') context.onDecided();
		if (decision !== 'approved') return say('You did not approve it, so nothing changed. Prompt me to try again.');

		await api?.stop();
		api = apiService(context, nc, release++);
		await api.start();
		await say(`You approved, so I started \`${api.address}\`. It is in the fleet now. Your receipt proves it:\n\n`);
		await context.pause(1500, stream.signal);
		const proof = await verify(context, receiptFile, diff);
		await stream.send(`\`\`\`\n$ agent-console ${verifyArguments.join(' ')}\n${proof}\`\`\`\n\n`);
		await say('Press Esc to try the other agents.\n\n');
		if (!context.onTasksWanted) return say('For real ones, quit and run `agent-console run`.');
		const question = 'Go on to coding agents, and review and merge a task? Press Ctrl+O, and answer yes.';
		const {prompt} = await stream.ask(question, {timeoutMs: Number.POSITIVE_INFINITY});
		if (decisionIn(prompt) === 'approve') context.onTasksWanted();
		else await say('Then stay a while. I ask again after my next release.');
	}

	await scriptedService(context, {
		nc,
		agent: 'deployer',
		name: 'release',
		description: 'Send it anything, and it proposes a change for you to sign.',
		maxConcurrentPrompts: 1,
	})
		.onPrompt((_envelope, stream) => propose(stream))
		.start();
};
