// The part of a nats-server configuration that gives everyone in the key list what their job needs, and no more.

import type {KeyList} from '../../library/approvals/key-list.js';
import type {Holder} from '../../library/approvals/who.js';
import {userInfoSubject} from '../../library/connection/user-info.js';
import type {UserKey} from '../../library/identity/keys.js';
import {Failure} from '../../library/protocol/failure.js';
import {groupBy} from '../../library/protocol/group-by.js';
import {
	type AddressParts,
	abbreviations,
	heartbeatSubjects,
	isToken,
	officialInboxPrefix,
	serviceSubject,
	subjectFor,
} from '../../library/protocol/subjects.js';
import {edgeSubject} from '../../library/trace/records.js';
import {keptNames} from '../kept/setting.js';
import {inboxPrefixFor} from './inbox-prefix.js';

/** The groups that change what their members may do on the server. */
export const askersGroup = '@askers';
export const officialGroup = '@official-agents';
const callersGroup = '@agent-callers';

/** A key and all the names that it is trusted under. The server knows it as one user. */
type Member = {readonly key: UserKey; readonly names: readonly Holder[]; readonly inboxPrefix: string};

type Rights = {readonly subscribe?: readonly string[]; readonly publish?: readonly string[]};

/** A bare name stands for all of a person's addresses, among them the fresh one that `inbox` and `approve` take. */
function addressOf(name: Holder): AddressParts {
	const [agent = '', owner, ...rest] = name.split('/');
	const tokens = owner === undefined ? [agent] : [agent, owner, rest.join('/')];
	if (!tokens.every(isToken)) {
		const remedy = 'Trust the key under a name of letters, digits, "-" and "_".';
		throw new Failure('invalid', `The name ${name} cannot be part of a NATS subject. ${remedy}`);
	}

	return owner === undefined ? {agent: 'human', owner: agent, name: '*'} : {agent, owner, name: rest.join('/')};
}

const membersOf = ({entries}: KeyList): Member[] =>
	[...groupBy(entries, ({key}) => key)].map(([key, lines]) => {
		const names = [...new Set(lines.map(({name}) => name))];
		return {key, names, inboxPrefix: inboxPrefixFor(names)};
	});

const askAllOrOne = (verb: 'INFO' | 'PING' | 'STATS'): string[] => [serviceSubject(verb), serviceSubject(verb, '*')];

/** The rights that every member needs, to discover agents, sign, get replies and trace a call. */
const toJoin = ({inboxPrefix}: Member): Rights => ({
	subscribe: [`${inboxPrefix}.>`, heartbeatSubjects],
	publish: [userInfoSubject, ...askAllOrOne('INFO'), ...askAllOrOne('PING'), 'agents.status.*.*.*', edgeSubject],
});

const toAskPeople: Rights = {publish: ['agents.prompt.human.*.*']};

/** The answer to an agent's question goes to a subject in that agent's inbox. */
const toCallAgents: Rights = {publish: ['agents.prompt.*.*.*', '_INBOX.>']};

/** To list what runs, see who asked for it, and cancel it. The host still decides whose cancel it obeys. */
const toOversee: Rights = {subscribe: [edgeSubject], publish: [...askAllOrOne('STATS'), 'agents.cancel.*.*.*.*']};

const toUseOfficialSdk: Rights = {subscribe: [`${officialInboxPrefix}.>`]};

function toAnswerAt(address: AddressParts): Rights {
	const spellings = [address, {...address, agent: abbreviations.get(address.agent) ?? address.agent}];
	const subjects = (verb: string): string[] => spellings.map(each => subjectFor(verb, each));
	const discovery = ['$SRV.*', '$SRV.*.agents', '$SRV.*.agents.*'];
	return {
		subscribe: [...subjects('prompt'), ...subjects('status'), ...subjects('cancel').map(to => `${to}.*`), ...discovery],
		publish: [...subjects('hb'), '_INBOX.>'],
	};
}

function toKeepReplies({key, inboxPrefix}: Member): Rights {
	const {stream} = keptNames({principal: key, inboxPrefix});
	return {
		publish: [
			'$JS.API.INFO',
			...['INFO', 'CREATE', 'UPDATE', 'DELETE'].map(verb => `$JS.API.STREAM.${verb}.${stream}`),
			`$JS.API.CONSUMER.CREATE.${stream}.>`,
			...['MSG.NEXT', 'DELETE'].map(verb => `$JS.API.CONSUMER.${verb}.${stream}.*`),
			'$SYS.REQ.ACCOUNT.PING.STATZ',
		],
	};
}

/** A quoted list, wrapped to fit a page. */
function listOf(label: string, subjects: readonly string[]): string {
	const rows: string[] = [];
	for (const item of [...new Set(subjects)].map(subject => JSON.stringify(subject))) {
		const last = rows.at(-1);
		if (last !== undefined && last.length + item.length < 100) rows[rows.length - 1] = `${last}, ${item}`;
		else rows.push(item);
	}

	return `      ${label}: [\n        ${rows.join(',\n        ')}\n      ]\n`;
}

const jobs = {asker: 'only asks people', person: 'is a person', agent: 'is an agent'};

/** Throws if the list has no key, since a server with no users lets everyone in. */
export function serverConfigOf(keys: KeyList, {keepsReplies = false} = {}): string {
	const members = membersOf(keys);
	if (members.length === 0) {
		throw new Failure('invalid', `No key is trusted in ${keys.origin}. Add one with: agent-console trust <name> <key>`);
	}

	const namesIn = (group: string): Set<Holder> => new Set(keys.group(group)?.members);
	const [askers, officials, callers] = [namesIn(askersGroup), namesIn(officialGroup), namesIn(callersGroup)];
	if (officials.size > 0 && members.some(({inboxPrefix}) => inboxPrefix === officialInboxPrefix)) {
		const problem = `The name "agents" would have its replies under ${officialInboxPrefix}, where ${officialGroup} can read them.`;
		throw new Failure('invalid', `${problem} Trust its key under another name.`);
	}

	function jobOf(name: Holder): keyof typeof jobs {
		const {agent} = addressOf(name);
		return askers.has(name) ? 'asker' : agent === 'human' ? 'person' : 'agent';
	}

	// A withdrawal and a forwarded decision go to a subject in the inbox of the person who was asked.
	const people = members.filter(({names}) => names.some(name => jobOf(name) === 'person'));
	const toFollowUp: Rights = {publish: people.map(({inboxPrefix}) => `${inboxPrefix}.>`)};
	function rightsOf(name: Holder, member: Member): Rights[] {
		const job = jobOf(name);
		if (job === 'asker') return [toAskPeople, toFollowUp];
		if (job === 'agent') return [toAskPeople, toAnswerAt(addressOf(name))];
		return [toCallAgents, toOversee, toAnswerAt(addressOf(name)), keepsReplies ? toKeepReplies(member) : {}];
	}

	const users = members.map(member => {
		const {key, names, inboxPrefix} = member;
		const isOfficial = names.some(name => officials.has(name));
		const rights = [
			toJoin(member),
			...names.flatMap(name => rightsOf(name, member)),
			names.some(name => callers.has(name)) ? toCallAgents : {},
			isOfficial ? toUseOfficialSdk : {},
		];
		const lists = (['subscribe', 'publish'] as const).map(verb =>
			listOf(
				verb,
				rights.flatMap(each => each[verb] ?? []),
			),
		);
		const about = names.map(name => `${name} ${jobs[jobOf(name)]}`).join(', ');
		const shared = isOfficial ? `, and ${officialInboxPrefix}, which all of ${officialGroup} can read` : '';
		return `    # ${about}. Inbox prefix: ${inboxPrefix}${shared}\n    {nkey: ${key}, permissions: {\n${lists.join('')}    }}\n`;
	});
	const command = `agent-console trust --server-config${keepsReplies ? ' --kept' : ''}`;
	return `# Made from the key list by: ${command}\nmax_payload: 8MB\n\nauthorization {\n  users: [\n${users.join('')}  ]\n}\n`;
}
