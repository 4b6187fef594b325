import {expect, test} from 'vitest';
import {FleetRow} from '../../../source/console/state/fleet-row.js';
import {TrackedInstance} from '../../../source/library/caller/instance.js';
import {newUserSeed, signerFromSeed} from '../../../source/library/identity/keys.js';
import {registrationMetadata} from '../../../source/library/identity/registration.js';
import {decodeAgent} from '../../../source/library/protocol/agent.js';

/** An instance as a tracker has it when its record has just arrived, with a key of its own. */
function arrival(agent, changes = {}) {
	const signer = signerFromSeed(newUserSeed());
	const subject = `agents.prompt.${agent}.alice.main`;
	const proof = registrationMetadata({signer, account: 'ACME'}, {agent, owner: 'alice', promptSubject: subject});
	const metadata = {agent, owner: 'alice', protocol_version: '0.3', ...proof, ...changes};
	const record = {name: 'agents', id: signer.user, metadata, endpoints: [{name: 'prompt', subject}]};
	return new TrackedInstance(decodeAgent(Buffer.from(JSON.stringify(record))), 0, 0);
}

function rowOf(...instances) {
	const row = new FleetRow(instances[0].agent.address);
	row.update(instances, 'offline');
	return row;
}

test('a good signature is never called a claim, however new it is', () => {
	expect(arrival('bot').trust).toBe('verified');
	expect(rowOf(arrival('bot')).trust).toBe('verified');
	expect(rowOf(arrival('bot'), arrival('bot', {id_sig: 'A'.repeat(86)})).trust).toBe('claimed');
});

test('people who share a queue raise no alarm from the first frame, unless one cannot prove a key', () => {
	expect(rowOf(arrival('human'), arrival('human')).warning).toBeUndefined();
	expect(rowOf(arrival('human'), arrival('human', {id_sig: 'A'.repeat(86)})).warning).toBe('keys differ');
	expect(rowOf(arrival('bot'), arrival('bot')).warning).toBe('keys differ');
});

test('a row checks nothing until it is read, and a large pool claims nothing until it is checked', () => {
	const pool = Array.from({length: 30}, () => arrival('bot'));
	const row = rowOf(...pool);
	expect(row.trust).toBeUndefined();
	expect(pool.some(each => each.isTrustKnown)).toBe(false);
	for (const each of pool) each.checkTrust();
	expect(row.trust).toBe('verified');
});
