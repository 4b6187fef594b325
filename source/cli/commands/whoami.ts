import {safeLine} from '../../core/text/safe.js';
import {type Connection, isTls, settingsOf} from '../../library/connection/connect.js';
import {inboxFault} from '../../library/connection/delivery.js';
import {type Signing, signingOf} from '../../library/connection/signing.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import {Failure} from '../../library/protocol/failure.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {print, printJson} from '../script/output.js';

function describe(nc: Connection, signing: Signing) {
	const settings = settingsOf(nc);
	const id = signing.signs && {account: signing.identity.account, user: signing.identity.signer.user};
	return {
		server: nc.getServer(),
		serverVersion: nc.info?.version ?? null,
		context: settings?.contextName ?? null,
		tls: isTls(nc),
		login: settings?.login.method ?? null,
		user: settings?.login.signer?.user ?? null,
		agentId: id ? formatAgentId(id) : null,
		signs: signing.signs,
		reason: signing.signs ? null : signing.reason,
		remedy: signing.signs ? null : signing.remedy,
	};
}

function toText(facts: ReturnType<typeof describe>): string {
	const rows = {
		Server: `${facts.server} (nats-server ${facts.serverVersion})`,
		Context: facts.context,
		TLS: facts.tls ? 'on' : 'off',
		Login: facts.login,
		'User key': facts.user,
		'Agent ID': facts.agentId ?? 'none',
		Signing: facts.signs ? 'yes' : `no (${facts.reason})`,
		Remedy: facts.remedy,
	};
	return Object.entries(rows)
		.map(([label, value]) => (value === null ? '' : `${label.padEnd(10)}${safeLine(value, 600)}\n`))
		.join('');
}

export function runWhoami({connect, isJson}: ScriptOptions): Promise<number> {
	return withConnection(connect, async nc => {
		const [signing, fault] = await Promise.all([signingOf(nc), inboxFault(nc)]);
		const facts = describe(nc, signing);
		if (isJson) printJson(facts);
		else print(toText(facts));
		if (fault) throw new Failure(fault.kind, `No reply can reach this connection. ${fault.message}`, fault.reason);
		if (signing.signs || !signing.isRequired) return 0;
		throw new Failure('invalid', `Signing was asked for and is not possible. ${signing.remedy}`);
	});
}
