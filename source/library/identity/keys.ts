import {createPrivateKey, createPublicKey, type KeyObject, randomBytes, sign, verify} from 'node:crypto';
import QuickLRU from 'quick-lru';
import {Failure} from '../protocol/failure.js';
import {toBytes} from '../protocol/json.js';
import {decodeKey, encodeKey} from './nkey-codec.js';

/** A user's public NKEY. A plain string passes for one, but a name or an address does not. */
export type UserKey = string & {readonly kind?: 'key'};

/** Signs as one user NKEY, without giving its seed away. */
export type Signer = {readonly user: UserKey; sign(input: Uint8Array): Uint8Array};

const pkcs8Prefix = Buffer.from('302e020100300506032b657004220420', 'hex');
/** Room for a whole large fleet: its agents beat in turn, so a smaller cache would never be hit. */
const publicKeys = new QuickLRU<string, KeyObject>({maxSize: 16_384});

export const isUserKey = (text: string): boolean => publicKeys.has(text) || decodeKey('user', text) !== undefined;

export const isAccountKey = (text: string): boolean => decodeKey('account', text) !== undefined;

const fieldPrime = 2n ** 255n - 19n;

/** Whether the bytes are one of the eight points of small order, in any encoding. */
function hasSmallOrder(point: Uint8Array): boolean {
	const y = BigInt(`0x${Buffer.from(point).reverse().toString('hex')}`) % 2n ** 255n;
	// Orders 1, 2 and 4 have a y of 1, -1 and 0. The curve's equation gives the last factor for order 8.
	return (y * (y * y - 1n) * (121_665n * y ** 4n - 243_332n * y * y + 121_666n)) % fieldPrime === 0n;
}

/** Whether a well-formed user key is one for which anyone can make signatures. */
export function isWeakKey(text: string): boolean {
	const point = decodeKey('user', text);
	return point !== undefined && hasSmallOrder(point);
}

export const shortKey = (key: string): string => (key.length > 9 ? `${key.slice(0, 4)}…${key.slice(-4)}` : key);

export const newUserSeed = (): string => encodeKey('userSeed', randomBytes(32));

function whyNoSeed(lines: readonly string[]): string {
	if (lines.some(line => line.startsWith('SU'))) return 'The user seed is damaged. Copy it again from its source.';
	if (lines.some(line => /^S[AO][A-Z2-7]{56}$/.test(line))) {
		return "This is an account's or operator's seed. Use a user seed, which starts with SU.";
	}

	if (lines.some(isUserKey)) return 'This is a public key. Use its seed, which starts with SU.';
	return 'No user seed found. Expected a line of 58 characters that starts with SU.';
}

/** Takes a bare seed, a seed block or the text of a creds file. */
export function signerFromSeed(text: string): Signer {
	const lines = text.split(/[\r\n]/).map(line => line.trim());
	const seed = decodeKey('userSeed', lines.find(line => /^SU[A-Z2-7]{56}$/.test(line)) ?? '');
	if (!seed) throw new Failure('invalid', whyNoSeed(lines));
	const key = createPrivateKey({key: Buffer.concat([pkcs8Prefix, seed]), format: 'der', type: 'pkcs8'});
	const {x = ''} = createPublicKey(key).export({format: 'jwk'});
	return {user: encodeKey('user', Buffer.from(x, 'base64url')), sign: input => sign(null, input, key)};
}

/** A signature as it travels: base64url, unpadded. */
export const signText = (signer: Signer, text: string): string =>
	Buffer.from(signer.sign(toBytes(text))).toString('base64url');

export const isSignature = (text: string): boolean => /^[\w-]{86}$/.test(text);

function publicKeyOf(user: string): KeyObject | undefined {
	const cached = publicKeys.get(user);
	if (cached) return cached;
	const bytes = decodeKey('user', user);
	if (!bytes || hasSmallOrder(bytes)) return undefined;
	const x = Buffer.from(bytes).toString('base64url');
	const key = createPublicKey({key: {kty: 'OKP', crv: 'Ed25519', x}, format: 'jwk'});
	publicKeys.set(user, key);
	return key;
}

export function verifyBytes(user: string, bytes: Uint8Array, signature: Uint8Array): boolean {
	const key = publicKeyOf(user);
	return key !== undefined && verify(null, bytes, key, signature);
}

export const verifyText = (user: string, text: string, signature: string): boolean =>
	isSignature(signature) && verifyBytes(user, toBytes(text), Buffer.from(signature, 'base64url'));
