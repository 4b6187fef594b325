import type {NatsConnection} from '@nats-io/transport-node';
import {type AgentId, type BoundIdentity, type Identity, isOwnAccount, toAgentId} from '../identity/agent-id.js';
import {isUserKey, shortKey} from '../identity/keys.js';
import {settingsOf, spellingOf} from './dialled.js';
import type {Spell} from './options.js';
import {userInfo, userInfoSubject} from './user-info.js';

type Obstacle = {
	/** Why the connection does not sign, in a few words for a status line. */
	readonly reason: string;
	/** What the user can do to make it sign, in whole sentences. */
	readonly remedy: string;
};

export type Signing =
	| {readonly signs: true; readonly identity: BoundIdentity}
	| (Obstacle & {
			readonly signs: false;
			/** Signing was asked for, so fail rather than send unsigned. */
			readonly isRequired: boolean;
	  });

const whyNoIdentity = (isOff: boolean, spell: Spell): Obstacle =>
	isOff
		? {reason: 'turned off', remedy: `Sender identity is off. To sign, set ${spell('senderIdentity')} to "signed".`}
		: {reason: 'no seed', remedy: `Signing needs a user seed. Connect with ${spell('creds')} or ${spell('nkey')}.`};

const notConnected = {
	reason: 'not connected',
	remedy: 'The server cannot be asked for our account while it is away. Try again once it is back.',
};

const whyUnknown = {
	open: 'This server has no authentication, so a connection has no account.',
	unsupported: 'This server cannot tell a connection its account, which takes nats-server 2.10.',
	silent: `The server did not answer ${userInfoSubject}, which tells a connection its account.`,
};

/** The account to sign as, if the identity is the one that the connection logged in with. */
function match({signer, account}: Identity, login: AgentId, spell: Spell): string | Obstacle {
	if (login.user !== signer.user) {
		const actual = isUserKey(login.user) ? `as ${shortKey(login.user)}` : 'with a password or token';
		const remedy = `The seed is that of ${shortKey(signer.user)}, but the connection logged in ${actual}. Log in and sign with the same seed.`;
		return {reason: 'wrong seed', remedy};
	}

	if (!isOwnAccount(login.account)) {
		const remedy =
			'An agent ID cannot hold this account\'s name. Rename it with up to 64 letters, digits, "-" and "_".';
		return {reason: 'unusable account name', remedy};
	}

	if (account === undefined || account === login.account) return login.account;
	const remedy = `This user's account is ${login.account}, not ${account}. Correct ${spell('account')}, or leave it out.`;
	return {reason: 'wrong account', remedy};
}

const loginOf = async (nc: NatsConnection) => settingsOf(nc)?.login.jwt?.id ?? (await userInfo(nc));

/** The ID that a connection logged in with, if it has one and can find it out. */
export async function ownId(nc: NatsConnection): Promise<AgentId | undefined> {
	const info = await loginOf(nc);
	return 'user' in info && isOwnAccount(info.account) ? toAgentId(info.account, info.user) : undefined;
}

async function accountOf(nc: NatsConnection, identity: Identity, spell: Spell): Promise<string | Obstacle> {
	if (identity.account !== undefined && !isOwnAccount(identity.account)) {
		const remedy = 'The account must be an account NKEY, $G, or up to 64 letters, digits, "-" and "_".';
		return {reason: 'unusable account name', remedy};
	}

	const info = await loginOf(nc);
	if ('user' in info && info.user !== '') return match(identity, info, spell);
	const unknown = 'problem' in info ? info : ({problem: 'open'} as const);
	if (unknown.problem === 'disconnected') return notConnected;
	const why = unknown.problem === 'denied' ? unknown.message : whyUnknown[unknown.problem];
	const remedy = `${why} You can state the account with ${spell('account')}; the default account is '$G'.`;
	return identity.account ?? {reason: 'account unknown', remedy};
}

/** Whether a connection can sign, and as whom. The identity defaults to the one that `connect` gave it. */
export async function signingOf(nc: NatsConnection, given?: Identity): Promise<Signing> {
	const settings = settingsOf(nc);
	const spell = spellingOf(nc);
	const identity = given ?? settings?.identity;
	const isRequired = settings?.senderIdentity === 'signed' || identity !== settings?.identity;
	if (!identity) return {signs: false, ...whyNoIdentity(settings?.senderIdentity === 'off', spell), isRequired};
	const account = await accountOf(nc, identity, spell);
	if (typeof account === 'string') return {signs: true, identity: {...identity, account}};
	return {signs: false, ...account, isRequired};
}
