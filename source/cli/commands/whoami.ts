import path from 'node:path';
import {checkContextName, saveContext} from '../../core/bus/saving-context.js';
import {safeLine} from '../../core/text/safe.js';
import {linkAsDefault, type TrustedKeys} from '../../core/trust/trusted-keys.js';
import {type Connection, isTls, settingsOf} from '../../library/connection/connect.js';
import {inboxFault} from '../../library/connection/delivery.js';
import type {Settings} from '../../library/connection/settings.js';
import {type Signing, signingOf} from '../../library/connection/signing.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import {Failure} from '../../library/protocol/failure.js';
import {spell} from '../arguments/flags.js';
import {type ScriptOptions, withConnection} from '../script/connection.js';
import {note, print, printJson} from '../script/output.js';

type WhoamiOptions = ScriptOptions & {readonly saveAs?: string; readonly trusted: TrustedKeys};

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

function save(name: string, settings: Settings, {connect, trusted}: WhoamiOptions): void {
	const {file, selected, secrets} = saveContext(name, connect, settings, process.env);
	note(`Saved the context ${name}, in ${file}`);
	if (selected === name) note('It is selected, so commands need no connection flags.');
	else note(`The context ${selected} stays selected. To use this one, add: --context ${name}`);
	if (secrets.length > 0) note(`The file holds the ${secrets.join(' and the ')}, and only you can read it.`);
	for (const option of ['account', 'senderIdentity', 'timeout'] as const)
		if (connect[option] !== undefined) note(`A context has no place for ${spell(option)}, so go on giving it.`);

	if (!trusted.file?.isNamed) return;
	const {link, isLinked} = linkAsDefault(trusted.file.path, process.env);
	if (isLinked) note(`Your key list, ${link}, is a link to ${path.resolve(trusted.file.path)}`);
	else note(`Your key list, ${link}, is left as it was. So go on giving --trusted-keys.`);
}

export function runWhoami(options: WhoamiOptions): Promise<number> {
	const {connect, isJson, saveAs, trusted} = options;
	if (saveAs !== undefined) checkContextName(saveAs);
	if (saveAs !== undefined && trusted.file?.isNamed) trusted.load();
	return withConnection(connect, async nc => {
		const [signing, fault] = await Promise.all([signingOf(nc), inboxFault(nc)]);
		const facts = describe(nc, signing);
		if (isJson) printJson(facts);
		else print(toText(facts));
		if (fault) throw new Failure(fault.kind, `No reply can reach this connection. ${fault.message}`, fault.reason);
		if (!signing.signs && signing.isRequired)
			throw new Failure('invalid', `Signing was asked for and is not possible. ${signing.remedy}`);
		const settings = settingsOf(nc);
		if (saveAs !== undefined && settings) save(saveAs, settings, options);
		return 0;
	});
}
