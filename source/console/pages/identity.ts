import {safeLine} from '../../core/text/safe.js';
import {isTls} from '../../library/connection/connect.js';
import {formatAgentId} from '../../library/identity/agent-id.js';
import type {Block} from '../../tui/text/block.js';
import type {App} from '../state/app.js';
import {field} from './fields.js';

function signing({bus: {signing}}: App): string {
	if (!signing) return 'not known until connected';
	if (!signing.signs) return `no (${signing.reason}). ${signing.remedy}`;
	const {account, signer} = signing.identity;
	return `as ${formatAgentId({account, user: signer.user})}`;
}

export function identityOf(app: App): Block[] {
	const {bus, hosting, history, trusted} = app;
	const nc = bus.isUp ? bus.connection?.nc : undefined;
	return [
		field('server', safeLine(nc ? `${nc.getServer()}, version ${nc.info?.version}` : bus.settings.servers.join(', '))),
		field('context', safeLine(bus.settings.contextName ?? 'none')),
		field('TLS', nc ? (isTls(nc) ? 'yes' : 'no') : 'not known until connected'),
		field('signing', signing(app)),
		field('hosting', hosting.address ?? 'off'),
		field('receipts', hosting.signingKey ? `signed with ${hosting.signingKey}` : 'not signed'),
		field(
			'trusted keys',
			`${trusted.entries.length}${trusted.file ? `, in ${safeLine(trusted.file.path, 1000)}` : ''}`,
		),
		field('history', history ? safeLine(history.folder, 1000) : 'off'),
	];
}
