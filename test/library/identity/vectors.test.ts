import {existsSync, readFileSync} from 'node:fs';
import {describe, expect, test} from 'vitest';
import {formatAgentId, parseAgentId} from '../../../source/library/identity/agent-id.js';
import {signerFromSeed} from '../../../source/library/identity/keys.js';
import {registrationMetadata, registrationTrust} from '../../../source/library/identity/registration.js';
import {
	hasGoodSignature,
	headerBlockBytes,
	readSenderHeader,
	signSender,
} from '../../../source/library/identity/sender-header.js';
import {toBytes} from '../../../source/library/protocol/json.js';

const file = new URL('../../../../shared/vectors/identity.json', import.meta.url);
const vectors = existsSync(file) && JSON.parse(readFileSync(file, 'utf8'));

describe.skipIf(!vectors)('the known answers in ../shared/vectors/identity.json', () => {
	test('sender headers', () => {
		for (const {seed, account, name, sub, ts, nonce, header, headerWireBytes, ...vector} of vectors.sender) {
			const payload = toBytes(vector.payload);
			expect(signSender({signer: signerFromSeed(seed), account, name}, {sub, payload, ts, nonce})).toBe(header);
			expect(headerBlockBytes(header)).toBe(headerWireBytes);
			const read = readSenderHeader({'Agent-Sender': [header]});
			expect(read && hasGoodSignature(read, payload)).toBe(true);
		}
	});

	test('registrations', () => {
		for (const {seed, user, account, agent, owner, promptSubject, idSig} of vectors.registration) {
			const metadata = registrationMetadata({signer: signerFromSeed(seed), account}, {agent, owner, promptSubject});
			expect(metadata).toEqual({user_nkey: user, account, id_sig: idSig});
			expect(registrationTrust({...metadata, agent, owner}, promptSubject)).toBe('verified');
		}
	});

	test('agent IDs', () => {
		for (const text of vectors.agentIds.valid) expect(formatAgentId(parseAgentId(text) as never)).toBe(text);
		for (const text of vectors.agentIds.invalid) expect(parseAgentId(text), text).toBeUndefined();
	});
});
