import {ageText, loadText} from '../../core/fleet/wording.js';
import {safeLine} from '../../core/text/safe.js';
import {dotted} from '../../core/text/words.js';
import type {Agent} from '../../library/protocol/agent.js';
import {type Block, paragraph} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {truncate} from '../../tui/text/width.js';
import {wrap} from '../../tui/text/wrap.js';
import {instanceSummary, limits, trustMeaning, warnings} from '../pages/details.js';
import {field, heading} from '../pages/fields.js';
import {currentOf} from '../state/agent-controls.js';
import type {App} from '../state/app.js';
import type {Conversation} from '../state/conversation.js';
import type {FleetRow} from '../state/fleet-row.js';

const column = 12;
const shownInstances = 5;

function extensionsOf({endpoints}: Agent): string {
	const listed = endpoints.find(({name}) => name === 'prompt')?.metadata.extensions ?? '';
	return safeLine(dotted(...listed.split(',').map(name => name.trim())));
}

function factsOf(row: FleetRow): Block[] {
	const {agent, warning, instances} = row;
	if (!agent) return [];
	const work = row.summary?.load && loadText(row.summary.load);
	const stuck = work
		? `${style.red(`stuck: ${work}`)}. /details lists them, to cancel one.`
		: `${style.red('stuck')}: it has sent nothing for your prompt in ${ageText(row.conversation?.silentMs ?? 0)}.`;
	const facts = {
		warning: warning && style.red(warnings[warning]),
		prompts: row.isStuck ? stuck : work,
		identity: trustMeaning(row),
		abilities: limits(agent),
		extensions: extensionsOf(agent),
		endpoints: safeLine(dotted(...agent.endpoints.map(({name}) => name))),
	};
	return [
		paragraph(''),
		...Object.entries(facts).flatMap(([name, value]) => (value ? field(name, value, column) : [])),
		heading(`Instances (${instances.length})`),
		...instances
			.slice(0, shownInstances)
			.map(each => paragraph(`${style.cyan(safeLine(each.agent.instanceId))}\n${instanceSummary(each)}`)),
	];
}

const firstSteps = [
	['Ctrl+O', 'opens a question, and Enter then answers it'],
	['Esc', 'stops a reply'],
	['⇧Tab', 'changes the mode: ask, accept edits, plan'],
	['@ !', 'name a file, and run a shell command'],
	['/', 'lists the commands'],
	['Ctrl+C', 'quits'],
] as const;

/** For an agent of `run`, whose user may know nothing of buses and keys. */
function welcomeOf(row: FleetRow | undefined, {controls}: Conversation, width: number): string[] {
	const option = controls.option('mode');
	const {name, description: covers = ''} = option ? currentOf(option) : {name: ''};
	// The agent's description tells of the mode that it started in.
	const about = row?.agent && (row.agent.description.includes(covers) ? row.agent.description : `${name}: ${covers}`);
	const description = about ? [safeLine(about, 1000), ''] : [];
	const steps = firstSteps.map(([key, task]) => style.bold(key.padEnd(8)) + style.dim(task));
	return wrap([...description, ...steps].join('\n'), width);
}

/** What the chat pane shows of an agent until the conversation has a turn. */
export function previewOf({fleet, focus, own}: App, address: string, width: number, height: number): string[] {
	const row = fleet.find(address);
	const conversation = own.find(each => each.address === address);
	if (conversation) return welcomeOf(row, conversation, width);
	const invitation = style.dim(focus.pane === 'fleet' ? 'Enter opens the conversation.' : 'No messages yet.');
	const description = row?.agent?.description ? wrap(safeLine(row.agent.description, 1000), width) : [];
	// An agent's own words must leave room for what the console knows of it.
	const room = Math.max(1, Math.floor(height / 4));
	const about =
		description.length > room
			? description.slice(0, room).with(-1, truncate(`${description[room - 1]} …`, width))
			: description;
	const facts = row ? factsOf(row).flatMap(block => block.rows(width)) : [];
	const rows = [...about, ...wrap(invitation, width), ...facts];
	const isWhole = rows.length <= height && (row?.instances.length ?? 0) <= shownInstances;
	return isWhole || height < 4 ? rows : [...rows.slice(0, height - 1), style.dim('/details shows the rest.')];
}
