import {createHash} from 'node:crypto';
import {mkdirSync, writeFileSync} from 'node:fs';
import {userInfo} from 'node:os';
import path from 'node:path';
import {test} from 'vitest';
import {send} from '../../support/console.js';
import {userWith} from '../../support/running.js';

/** These spell out the names and contents that 9f1a7f8 wrote, so that no change to the source can move them. */
function writeReleasedFiles({home, folder}) {
	const hash = value => createHash('sha256').update(JSON.stringify(value)).digest('hex').slice(0, 32);
	const address = `claude-code/${userInfo().username}/shop`;
	const label = address.replaceAll('/', '-');
	const project = `.local/state/agent-console/run/shop-${hash(folder)}`;
	const sessions = `.local/state/agent-console/coding-agents/${label}-${hash([address, folder])}/conversations`;
	const log = `${project}/${label}-${hash(address)}`;
	const name = 'a59de75eac1995b60c89d58c3ce8c92a';
	const records = [
		{type: 'prompt', text: 'Remember a word.', files: []},
		{type: 'status', text: 'tool_use:{"id":"1","name":"Bash","input":{"command":"touch made"}}'},
		{type: 'query', query: 0, text: 'Run this command?\n\ntouch made\n\nAnswer yes or no.'},
		{type: 'answer', query: 0, outcome: 'sent', text: 'yes'},
		{type: 'status', text: 'tool_result:{"tool_use_id":"1","output":"","is_error":false}'},
		{type: 'text', text: 'I have it.'},
		{type: 'end', outcome: 'complete', text: ''},
	].map(record => ({v: 1, turn: '95d7fa1e12f056a8eda8951952dd7903', at: 1_798_791_726_569, ...record}));
	const files = {
		'session-earlier.json': [{word: 'kept'}],
		[`${sessions}/named-${hash(name)}.json`]: [{v: 1, session: 'earlier', cost: 0}],
		[`${project}/folders.json`]: [{v: 1, tokens: {[folder]: 'shop'}}],
		[`${project}/run-28417-1798791725689.lock`]: [],
		[`${project}/drafts-0-0-e7d04690.json`]: [{v: 1, drafts: {[address]: 'say(session.memory.word'}}],
		[`${log}.conversation`]: [{v: 1, name}],
		[`${log}.key`]: [address],
		[`${log}.jsonl`]: records,
	};
	for (const [file, lines] of Object.entries(files)) {
		mkdirSync(path.dirname(path.join(home, file)), {recursive: true});
		writeFileSync(path.join(home, file), lines.map(line => `${JSON.stringify(line)}\n`).join(''));
	}
}

test('what the run of 9f1a7f8 stored opens whole, and the agent remembers it', async () => {
	const user = userWith('claude');
	writeReleasedFiles(user);
	const ui = user.run();
	await ui.waitFor(/Remember a word.*touch made · you answered yes.*I have it.*took.*> say\(session/s);
	send(ui, '.toUpperCase())');
	await ui.waitFor('KEPT');
});
