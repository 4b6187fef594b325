export const protocolVersion = '0.3';
export const serviceName = 'agents';
export const heartbeatSubjects = 'agents.hb.*.*.*';
/** Where agents on protocol 0.2 beat (§11). */
export const oldHeartbeatSubjects = 'agents.*.*.*.heartbeat';
/** Synadia's SDKs all take their replies under this prefix, so each of them can read the others'. */
export const officialInboxPrefix = '_INBOX.agents';

// The server closes a connection whose control line is too long, so a remote subject must not get near that.
const maxSubjectLength = 1024;

export type AddressParts = {readonly agent: string; readonly owner: string; readonly name: string};

export const formatAddress = ({agent, owner, name}: AddressParts): string => `${agent}/${owner}/${name}`;

export const subjectFor = (verb: string, {agent, owner, name}: AddressParts): string =>
	`agents.${verb}.${agent}.${owner}.${name}`;

/** The agents whose subjects carry a shorter token than their name (§2). */
export const abbreviations: ReadonlyMap<string, string> = new Map([
	['claude-code', 'cc'],
	['openclaw', 'oc'],
]);

/** Whether the protocol gives this prompt subject to this address (§2). */
export const isStandardSubject = (subject: string | undefined, {agent, owner, name}: AddressParts): boolean =>
	[agent, abbreviations.get(agent)].some(
		token => token && subject === subjectFor('prompt', {agent: token, owner, name}),
	);

export const serviceSubject = (verb: 'INFO' | 'PING' | 'STATS', instanceId?: string): string =>
	`$SRV.${verb}.${serviceName}${instanceId === undefined ? '' : `.${instanceId}`}`;

/** Whether a text can stand as one token of a subject (§2). */
export const isToken = (text: string): boolean => /^(?!\$)[^\s\p{Cc}.*>]{1,128}$/u.test(text);

/** Whether a text can stand before the rest of a subject. */
export const isPrefix = (text: string): boolean => /^[^\s.*>]+(?:\.[^\s.*>]+)*$/.test(text);

/** The nearest token of the advised form (§2) to a name, such as a user's or a machine's. */
export const toToken = (text: string): string =>
	text
		.normalize('NFKD')
		.toLowerCase()
		.replace(/\p{M}/gu, '')
		.replace(/[^a-z\d_-]+/g, '-')
		.replace(/^-|-$/g, '')
		.slice(0, 63);

/** Whether we may publish to a subject that someone else chose. `$` subjects would command the server. */
export const isPublishable = (subject: string): boolean =>
	subject.length <= maxSubjectLength && /^(?!\$)[^\s\p{Cc}.*>]+(?:\.[^\s\p{Cc}.*>]+)*$/u.test(subject);

/** An answer sent to `agents.…` would be a prompt to another agent, in the name of the person who typed it. */
export const isAnswerable = (subject: string): boolean => isPublishable(subject) && !subject.startsWith('agents.');
