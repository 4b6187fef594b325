import {existsSync} from 'node:fs';
import {listContexts} from '../../core/bus/contexts.js';
import {saveContext} from '../../core/bus/saving-context.js';
import {defaultOwner} from '../../core/inbox/registration.js';
import {safeLine} from '../../core/text/safe.js';
import {addKey} from '../../core/trust/changes.js';
import {listedInboxPrefix} from '../../core/trust/inbox-prefix.js';
import {serverConfigOf} from '../../core/trust/server-config.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {resolveSettings} from '../../library/connection/settings.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {findNatsServer} from '../nats-server/find.js';
import {startNatsServer} from '../nats-server/start.js';
import {note} from '../script/output.js';
import {defaultSeedFile, writeSeed} from './keygen.js';

const context = 'agent-console';

const keyIn = (nkey: string): string => resolveSettings({nkey, noContext: true, env: {}}).principal;

/** Only a list with no key at all is added to, since a team's list is not ours to change. */
function trustOwnKey(trusted: TrustedKeys, seedFile: string): void {
	if (trusted.load().withRetired.entries.length > 0) return;
	const name = defaultOwner();
	const {after} = addKey(trusted, name, existsSync(seedFile) ? keyIn(seedFile) : writeSeed(seedFile));
	note(`Your secret seed is in ${seedFile}, and its key is trusted as ${name} in ${after.origin}`);
}

/** Saves the person's own login, if the server takes it, and says what to run next. */
function saveLogin(trusted: TrustedKeys, nkey: string, server: string): void {
	const key = existsSync(nkey) ? keyIn(nkey) : '';
	const name = trusted.nameOf(key);
	if (name === undefined) {
		note(`To save a login: agent-console whoami -s ${server} --nkey <file> --save <name>`);
		return;
	}

	const earlier = listContexts().some(each => each.name === context) ? {context} : {noContext: true};
	const options = {server, nkey, inboxPrefix: listedInboxPrefix(key, undefined), ...earlier};
	const {selected} = saveContext(context, options, resolveSettings(options, {ignoresVariables: true}), process.env);
	const flag = selected === context ? '' : ` --context ${context}`;
	note(`Your login is the NATS context ${context}${flag ? '' : ', which is selected'}. In other terminals:
  Take requests:             agent-console host${flag}
  Have Claude send its own:  agent-console hook claude --install --prompts --from ${name}${flag}`);
}

export async function runStartServer(trusted: TrustedKeys, port: number): Promise<number> {
	const binary = await findNatsServer({minVersion: '2.10', say: note});
	const seedFile = defaultSeedFile();
	trustOwnKey(trusted, seedFile);
	const onLog = (line: string): void => void (/\[(?:WRN|ERR)\]/.test(line) && note(safeLine(line, 600)));
	const server = await startNatsServer({binary, port, config: serverConfigOf(trusted.load()), onLog}).catch(error => {
		if (!messageOf(error).includes('address already in use')) throw error;
		throw new Failure('unreachable', `Port ${port} is taken, perhaps by another server. Stop that, or give --port.`);
	});
	try {
		note(`The server is at ${server.url}, for the keys in ${trusted.latest.origin}. Ctrl+C stops it.`);
		saveLogin(trusted, seedFile, server.url);
		await server.closed;
		throw new Failure('unreachable', 'The server has stopped.');
	} finally {
		await server.stop();
	}
}
