import type {Stats} from '../../core/fleet/stats.js';
import {dash, lastErrorText, meanText, pairs, uptimeText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {roughly} from '../../core/text/time.js';
import {count, dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {Instance} from '../../library/caller/instance.js';
import type {Agent, Metadata} from '../../library/protocol/agent.js';
import {describeSize} from '../../library/protocol/sizes.js';
import {protocolVersion} from '../../library/protocol/subjects.js';
import type {Block} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import type {FleetRow} from '../state/fleet-row.js';
import {field, heading} from './fields.js';

const shownInstances = 100;

const trustMeanings = {
	verified: 'verified: the holder of this key signed this registration. That does not prove who answers.',
	claimed: 'claimed: it names a key, without a good signature.',
	unsigned: 'unsigned: it names no key.',
};

export const trustMeaning = ({trust}: FleetRow): string =>
	trust ? trustMeanings[trust] : 'not known yet: its signatures are being checked.';

export const warnings = {
	'subjects differ':
		'subjects differ: a prompt goes to the standard one, or nowhere if none has it. To choose another, give it as the target.',
	'keys differ': 'keys differ: its instances show different keys, and any of them may get your prompt.',
	'key changed': 'key changed: it does not show the key that it first had.',
};

const metadataFields = (metadata: Metadata): Block[] =>
	Object.entries(metadata).map(([key, value]) => field(safeLine(key), safeLine(value, 2000)));

export function instanceSummary({liveness, trust, beats, intervalMs, signsBeats, beatFault}: Instance): string {
	const lastBeat = beats.at(-1);
	const beat = `beat ${roughly(performance.now() - (lastBeat ?? 0))} ago, every ${intervalMs / 1000}s`;
	return dotted(
		liveness,
		trust,
		lastBeat === undefined ? 'no beat heard yet' : beat,
		lastBeat !== undefined && (signsBeats ? 'beats verified' : 'beats unsigned'),
		beatFault && style.yellow(`last beat discarded: ${beatFault.reason}`),
	);
}

function statsLines(stats?: Stats): string[] {
	if (!stats) return [];
	const {requests, errors, lastError} = stats;
	const counts = [count(requests, 'prompt'), `errors ${errors ?? dash}`, `mean ${meanText(stats)}`];
	return [
		dotted(`up ${uptimeText(stats, Date.now())}`, ...counts),
		lastError ? `last error: ${lastErrorText(stats, Date.now(), 2000)}` : '',
	];
}

function instanceField(instance: Instance, stats?: Stats, trusted?: TrustedKeys): Block {
	const {agent, extras} = instance;
	const keys = [agent.metadata.user_nkey, agent.metadata.signing_nkey].map(key => {
		const name = trusted?.nameOf(key ?? '');
		return dotted(safeLine(key ?? ''), name && `the key of ${name}`);
	});
	const lines = [instanceSummary(instance), ...keys, pairs(extras), ...statsLines(stats)];
	return field(safeLine(agent.instanceId), lines.filter(Boolean).join('\n'), 24);
}

export function limits({prompt}: Agent): string {
	if (!prompt) return 'it has no prompt endpoint';
	return dotted(
		prompt.maxPayload === undefined ? 'no stated size' : `prompts up to ${describeSize(prompt.maxPayload)}`,
		prompt.attachmentsOk ? 'takes attachments' : 'no attachments',
		prompt.minSenderTrust === 'signed' ? 'signed senders only' : 'any sender',
	);
}

export function detailsOf(row: FleetRow, trusted?: TrustedKeys): Block[] {
	const {agent, instances, warning, foreignVersion} = row;
	if (!agent) return [field('state', `${row.liveness}: no instance of it is known on the bus.`)];
	const protocol = foreignVersion && style.yellow(`${foreignVersion}, while this console speaks ${protocolVersion}`);
	return [
		field('description', safeLine(agent.description, 4000) || 'none'),
		field('version', safeLine(agent.version)),
		field('protocol', protocol ?? protocolVersion),
		field('limits', limits(agent)),
		field('identity', trustMeaning(row)),
		...(warning ? [field('warning', style.red(warnings[warning]))] : []),
		heading(`Instances (${instances.length})`),
		...instances
			.slice(0, shownInstances)
			.map(instance => instanceField(instance, row.figures?.statsOf(instance), trusted)),
		...(instances.length > shownInstances ? [field('', `and ${instances.length - shownInstances} more`)] : []),
		heading('Endpoints'),
		...agent.endpoints.map(({name, subject, queueGroup, metadata}) =>
			field(
				safeLine(name),
				dotted(safeLine(subject, 1024), queueGroup && `queue ${safeLine(queueGroup)}`, pairs(metadata)),
			),
		),
		heading('Metadata'),
		...metadataFields(agent.metadata),
	];
}
