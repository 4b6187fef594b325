import type {Decision} from '../../../library/identity/receipt.js';
import {Failure} from '../../../library/protocol/failure.js';
import type {Arguments} from '../arguments.js';
import {define} from '../command.js';
import {badUsage, unreachable} from '../help.js';
import {runningAgent} from '../running-agent.js';
import {aboutVisits, inboxFlags, inboxOptions, requestIdOf} from './inbox.js';

const flags = inboxFlags('one object: id, decision, by and confirmed');

type Given = Arguments<typeof flags>;

const exitCodes = {
	0: 'signed, and the caller has confirmed that it arrived',
	2: badUsage,
	3: unreachable,
	4: 'signed, not confirmed; or an ID that is unknown, ambiguous or withdrawn',
};

async function refuseAgents(): Promise<void> {
	const agent = await runningAgent();
	if (!agent) return;
	throw new Failure(
		'invalid',
		`Only a person may approve, and ${agent}. Nothing was signed. The person must run it in a terminal of their own.`,
	);
}

/** With nobody to ask, nothing may be picked up from the environment: neither the request nor the key that signs. */
function checkUnattended({input: [id], flags}: Given): void {
	const namesLogin = Boolean(flags.nkey ?? flags.creds ?? flags.seed ?? flags.context);
	const namesKey = flags.signingKey !== undefined || (namesLogin && !process.env.AGENT_CONSOLE_SIGNING_KEY);
	if (id?.length === 64 && namesKey) return;
	throw new Failure(
		'invalid',
		'Nothing was signed: approve asks you first, and there is no terminal to ask on. A script must give the whole hash, and name the key that signs with --signing-key, --nkey, --creds or --context.',
	);
}

async function decide(decision: Decision, given: Given): Promise<number> {
	const {input, flags} = given;
	const id = requestIdOf(input[0]);
	const asksFirst = decision === 'approve' && Boolean(process.stdin.isTTY && process.stderr.isTTY);
	if (decision === 'approve') await refuseAgents();
	if (decision === 'approve' && !asksFirst) checkUnattended(given);
	const options = {id, decision, asksFirst, note: input[1]?.trim() ?? '', keepsHistory: !flags.noHistory};
	return (await import('../../commands/decide.js')).runDecide({...inboxOptions(flags), ...options});
}

export const approve = define({
	name: 'approve',
	usage: '<id> [note]',
	maxInput: 2,
	summary: 'read a waiting request, and sign your approval',
	about: `Show the whole of a request that inbox lists, ask you, and sign your approval.
With no terminal it needs the whole hash, and a key or context among its flags.
It refuses to run under a coding agent.`,
	notes: aboutVisits,
	flags,
	examples: ['agent-console approve 3fa2c1d9 "staging first"'],
	exitCodes: {...exitCodes, 2: `${badUsage}; a coding agent ran it`, 4: `${exitCodes[4]}; you said no`},
	run: given => decide('approve', given),
});

export const reject = define({
	name: 'reject',
	usage: '<id> [note]',
	maxInput: 2,
	summary: 'sign your rejection of a waiting request',
	about: 'Sign your rejection of a request that inbox lists, at once. That ends it.',
	notes: aboutVisits,
	flags,
	examples: ['agent-console reject 3fa2c1d9 "needs a test"'],
	exitCodes,
	run: given => decide('reject', given),
});
