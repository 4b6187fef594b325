// The part of a nats-server configuration that gives everyone in the key list what their job needs, and no more.
import type {KeyList} from '../../library/approvals/key-list.js';
import {userInfoSubject} from '../../library/connection/user-info.js';
import {Failure} from '../../library/protocol/failure.js';
import {
	type AddressParts,
	abbreviations,
	heartbeatSubjects,
	isToken,
	serviceSubject,
	subjectFor,
} from '../../library/protocol/subjects.js';
import {keptNames} from '../kept/setting.js';

export const askersGroup = '@askers';

/** A key and all the names that it is trusted under. The server knows it as one user. */
type Member = {readonly key: string; readonly names: readonly string[]; readonly inboxPrefix: string};

type Rights = {readonly subscribe?: readonly string[]; readonly publish?: readonly string[]};

/** A bare name stands for all of a person's addresses, among them the fresh one that `inbox` and `approve` take. */
function addressOf(name: string): AddressParts {
	const [agent = '', owner, ...rest] = name.split('/');
	const tokens = owner === undefined ? [agent] : [agent, owner, rest.join('/')];
	if (!tokens.every(isToken)) {
		const remedy = 'Trust the key under a name of letters, digits, "-" and "_".';
		throw new Failure('invalid', `The name ${name} cannot be part of a NATS subject. ${remedy}`);
	}

	return owner === undefined ? {agent: 'human', owner: agent, name: '*'} : {agent, owner, name: rest.join('/')};
}

/** An address keeps its slashes, so that its inbox is one token and never lies inside a person's. */
function membersOf({entries}: KeyList): Member[] {
	const namesByKey = new Map<string, string[]>();
	for (const {key, name} of entries) namesByKey.set(key, [...new Set(namesByKey.get(key)).add(name)]);
	return [...namesByKey].map(([key, names]) => ({
		key,
		names,
		inboxPrefix: `_INBOX.${names.find(name => !name.includes('/')) ?? names[0]}`,
	}));
}

const askAllOrOne = (verb: 'INFO' | 'STATS'): string[] => [serviceSubject(verb), serviceSubject(verb, '*')];

/** The rights that every member needs, to discover agents, sign and get replies. */
const toJoin = ({inboxPrefix}: Member): Rights => ({
	subscribe: [`${inboxPrefix}.>`, heartbeatSubjects],
	publish: [userInfoSubject, ...askAllOrOne('INFO'), serviceSubject('PING', '*'), 'agents.status.*.*.*'],
});

const toAskPeople: Rights = {publish: ['agents.prompt.human.*.*']};

/** To prompt any agent, list what runs, and cancel it. The host still decides whose cancel it obeys. */
const toUseAgents: Rights = {publish: ['agents.prompt.*.*.*', ...askAllOrOne('STATS'), 'agents.cancel.*.*.*.*']};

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

	const askers = new Set(keys.group(askersGroup)?.members);
	function jobOf(name: string): keyof typeof jobs {
		const {agent} = addressOf(name);
		return askers.has(name) ? 'asker' : agent === 'human' ? 'person' : 'agent';
	}

	// A withdrawal and a forwarded decision go to a subject in the inbox of the person who was asked.
	const people = members.filter(({names}) => names.some(name => jobOf(name) === 'person'));
	const toFollowUp: Rights = {publish: people.map(({inboxPrefix}) => `${inboxPrefix}.>`)};
	function rightsOf(name: string, member: Member): Rights[] {
		const job = jobOf(name);
		if (job === 'asker') return [toAskPeople, toFollowUp];
		if (job === 'agent') return [toAskPeople, toAnswerAt(addressOf(name))];
		return [toUseAgents, toAnswerAt(addressOf(name)), keepsReplies ? toKeepReplies(member) : {}];
	}

	const users = members.map(member => {
		const {key, names, inboxPrefix} = member;
		const rights = [toJoin(member), ...names.flatMap(name => rightsOf(name, member))];
		const lists = (['subscribe', 'publish'] as const).map(verb =>
			listOf(
				verb,
				rights.flatMap(each => each[verb] ?? []),
			),
		);
		const about = names.map(name => `${name} ${jobs[jobOf(name)]}`).join(', ');
		return `    # ${about}. Connect with --inbox-prefix ${inboxPrefix}\n    {nkey: ${key}, permissions: {\n${lists.join('')}    }}\n`;
	});
	const command = `agent-console trust --server-config${keepsReplies ? ' --kept' : ''}`;
	return `# Made from the key list by: ${command}\nmax_payload: 8MB\n\nauthorization {\n  users: [\n${users.join('')}  ]\n}\n`;
}
