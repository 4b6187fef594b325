import {X509Certificate} from 'node:crypto';
import {createSecureContext} from 'node:tls';
import {Failure} from '../protocol/failure.js';
import {type Loaded, loadFile} from './files.js';
import type {Env, Layer, Spell} from './options.js';

export type Tls = {
	readonly isFirst: boolean;
	/** A function, so that logging the settings does not show the key. */
	pems(): {readonly ca?: string; readonly cert?: string; readonly key?: string};
};

function checkCertificate({text, origin}: Loaded): void {
	try {
		new X509Certificate(text);
	} catch {
		throw new Failure('invalid', `The ${origin} holds no certificate. Use a file in PEM format.`);
	}
}

function checkPair(cert: Loaded | undefined, key: Loaded | undefined, spell: Spell): void {
	if (!cert || !key) {
		throw new Failure('invalid', `A client certificate needs both ${spell('tlscert')} and ${spell('tlskey')}.`);
	}

	checkCertificate(cert);
	try {
		createSecureContext({cert: cert.text, key: key.text});
	} catch {
		throw new Failure(
			'invalid',
			`The ${key.origin} does not go with the ${cert.origin}. Use that certificate's key, in unencrypted PEM format.`,
		);
	}
}

/** Gives nothing unless some setting demands TLS. */
export function resolveTls(layers: readonly Layer[], isDemanded: boolean, env: Env, spell: Spell): Tls | undefined {
	const load = (name: 'tlsca' | 'tlscert' | 'tlskey', what: string): Loaded | undefined => {
		const layer = layers.find(candidate => candidate[name]);
		return layer?.[name] ? loadFile(layer[name], what, layer, env) : undefined;
	};

	const ca = load('tlsca', 'CA');
	const cert = load('tlscert', 'client certificate');
	const key = load('tlskey', 'client key');
	const isFirst = layers.find(layer => layer.tlsfirst !== undefined)?.tlsfirst ?? false;
	if (ca) checkCertificate(ca);
	if (cert || key) checkPair(cert, key, spell);
	if (!(isDemanded || isFirst || ca || cert)) return undefined;
	return {isFirst, pems: () => ({ca: ca?.text, cert: cert?.text, key: key?.text})};
}
