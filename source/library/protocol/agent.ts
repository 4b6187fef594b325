import {isObject, parseObject} from './json.js';
import {parseSize} from './sizes.js';
import {type AddressParts, formatAddress, isToken, protocolVersion, serviceName} from './subjects.js';

export type Metadata = Readonly<Record<string, string>>;

type Endpoint = {
	readonly name: string;
	readonly subject: string;
	readonly queueGroup: string;
	readonly metadata: Metadata;
};

export type PromptEndpoint = {
	readonly subject: string;
	readonly maxPayload?: number;
	readonly attachmentsOk: boolean;
	readonly minSenderTrust: 'any' | 'signed';
	/** Such as `cancel` and `receipt`. It is a hint, and proves nothing. */
	readonly extensions: readonly string[];
};

/** What one instance says about itself in discovery (§3). All of its text is untrusted. */
export type Agent = AddressParts & {
	readonly instanceId: string;
	/** `agent/owner/name`. Instances that share an address share its prompts. */
	readonly address: string;
	readonly description: string;
	readonly version: string;
	readonly metadata: Metadata;
	readonly endpoints: readonly Endpoint[];
	/** Missing only for an agent on another protocol version. */
	readonly prompt?: PromptEndpoint;
};

const maxRecordBytes = 64 * 1024;
const noMetadata: Metadata = {};
const noExtensions: readonly string[] = [];

const text = (value: unknown): string => (typeof value === 'string' ? value : '');

function decodeMetadata(value: unknown): Metadata {
	if (!isObject(value)) return noMetadata;
	if (Object.values(value).every(each => typeof each === 'string')) return value as Metadata;
	const scalars = Object.entries(value).filter(([, each]) => typeof each !== 'object');
	return Object.fromEntries(scalars.map(([key, each]) => [key, String(each)]));
}

function decodeEndpoints(value: unknown): Endpoint[] {
	return (Array.isArray(value) ? value : []).filter(isObject).map(endpoint => ({
		name: text(endpoint.name),
		subject: text(endpoint.subject),
		queueGroup: text(endpoint.queue_group),
		metadata: decodeMetadata(endpoint.metadata),
	}));
}

const toPromptEndpoint = ({subject, metadata}: Endpoint): PromptEndpoint => ({
	subject,
	maxPayload: parseSize(metadata.max_payload ?? ''),
	attachmentsOk: metadata.attachments_ok !== 'false',
	minSenderTrust: (metadata.min_sender_trust ?? 'any') === 'any' ? 'any' : 'signed',
	extensions:
		metadata.extensions
			?.split(',')
			.map(name => name.trim())
			.filter(Boolean) ?? noExtensions,
});

function nameOf(subject: string, session: string | undefined): string {
	const name = /^agents\.prompt\.[^.]+\.[^.]+\.([^.]+)$/.exec(subject)?.[1] ?? session;
	if (name) return name;
	// Protocol 0.2 has no verb. Any other subject stands whole, or acme.test.prompt would share acme.prod.prompt's row.
	return /^agents\.[^.]+\.[^.]+\.([^.]+)$/.exec(subject)?.[1] ?? (subject || 'default');
}

/** Compares MAJOR.MINOR only (§11). */
export const speaksOurVersion = (metadata: Metadata): boolean =>
	/^(\d+\.\d+)(?:$|[-+.])/.exec(metadata.protocol_version?.trim() ?? '')?.[1] === protocolVersion;

/** The agent in a reply to `$SRV.INFO.agents`, or nothing for junk and for a service that is not ready yet. */
export function decodeAgent(payload: Uint8Array): Agent | undefined {
	const info = payload.length <= maxRecordBytes ? parseObject(payload) : undefined;
	if (info?.name !== serviceName || typeof info.id !== 'string' || !isToken(info.id)) return undefined;
	const metadata = decodeMetadata(info.metadata);
	const endpoints = decodeEndpoints(info.endpoints);
	const endpoint = endpoints.find(({name, subject}) => name === 'prompt' && subject !== '');
	const {agent, owner, session} = metadata;
	if (!agent || !owner || (!endpoint && speaksOurVersion(metadata))) return undefined;

	const name = nameOf(endpoint?.subject ?? '', session);
	return {
		instanceId: info.id,
		address: formatAddress({agent, owner, name}),
		agent,
		owner,
		name,
		description: text(info.description),
		version: text(info.version),
		metadata,
		endpoints,
		prompt: endpoint && toPromptEndpoint(endpoint),
	};
}
