import {startServer} from '../support/nats.js';
import {newUser} from '../support/secure-servers.js';

/** The manual's two accounts. With `hasToken`, the import also puts the caller's account into each prompt's subject. */
export async function startAccounts({hasToken = false} = {}) {
	const [hoster, caller] = [newUser(), newUser()];
	const [exported, imported] = hasToken
		? ['"agents.*.prompt.>", account_token_position: 2', '"agents.PEOPLE.prompt.>"}, to: "agents.prompt.>"']
		: ['"agents.prompt.>"', '"agents.prompt.>"}'];
	const {url} = await startServer(`accounts {
		AGENTS {users: [{nkey: ${hoster.user}}], exports: [
			{service: ${exported}, response_type: stream}
			{service: "agents.status.>"}
			{service: "$SRV.>", response_type: stream}
			{service: "_INBOX.>"}
			{stream: "agents.hb.>"}
		]}
		PEOPLE {users: [{nkey: ${caller.user}}], imports: [
			{service: {account: AGENTS, subject: ${imported}}
			{service: {account: AGENTS, subject: "agents.status.>"}}
			{service: {account: AGENTS, subject: "$SRV.>"}}
			{service: {account: AGENTS, subject: "_INBOX.>"}}
			{stream: {account: AGENTS, subject: "agents.hb.>"}}
		]}
	}`);
	return {url, hoster, caller};
}
