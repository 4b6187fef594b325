import {X509Certificate} from 'node:crypto';
import {Failure} from '../protocol/failure.js';
import {type Loaded, loadFile, Renewable} from './files.js';
import type {Env, Layer, Spell} from './options.js';

type Pems = {readonly ca?: string; readonly cert?: string; readonly key?: string};

export type Tls = {
	readonly isFirst: boolean;
	/** The current content of the TLS files, so that a renewed certificate is used at the next handshake. */
	pems(): Pems;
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
		// Loaded only now, since most connections have no certificate and it would delay them all.
		process.getBuiltinModule('node:tls').createSecureContext({cert: cert.text, key: key.text});
	} catch {
		throw new Failure(
			'invalid',
			`The ${key.origin} does not go with the ${cert.origin}. Use that certificate's key, in unencrypted PEM format.`,
		);
	}
}

function readPems(layers: readonly Layer[], env: Env, spell: Spell): Pems {
	const load = (name: 'tlsca' | 'tlscert' | 'tlskey', what: string): Loaded | undefined => {
		const layer = layers.find(candidate => candidate[name]);
		return layer?.[name] ? loadFile(layer[name], what, layer, env) : undefined;
	};

	const ca = load('tlsca', 'CA');
	const cert = load('tlscert', 'client certificate');
	const key = load('tlskey', 'client key');
	if (ca) checkCertificate(ca);
	if (cert || key) checkPair(cert, key, spell);
	return {ca: ca?.text, cert: cert?.text, key: key?.text};
}

/** The TLS settings, or undefined if no URL or setting asks for TLS. */
export function resolveTls(layers: readonly Layer[], isDemanded: boolean, env: Env, spell: Spell): Tls | undefined {
	const pems = new Renewable(() => readPems(layers, env, spell));
	const isFirst = layers.find(layer => layer.tlsfirst !== undefined)?.tlsfirst ?? false;
	if (!(isDemanded || isFirst || pems.value.ca || pems.value.cert)) return undefined;
	return {isFirst, pems: () => pems.renew()};
}
