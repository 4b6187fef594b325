import {setTimeout as sleep} from 'node:timers/promises';
import {verdictText} from '../../console/transcript/captions.js';
import {explaining} from '../../core/files/problem.js';
import {historyFolder} from '../../core/history/layout.js';
import {type Signed, SignedLog} from '../../core/history/signed.js';
import type {InboxRequest} from '../../core/inbox/request.js';
import {visit} from '../../core/inbox/visit.js';
import {safeLine} from '../../core/text/safe.js';
import {type Connection, settingsOf} from '../../library/connection/connect.js';
import {patienceOf} from '../../library/connection/dialled.js';
import {receiptSignerOf} from '../../library/connection/own-keys.js';
import type {Decision} from '../../library/identity/receipt.js';
import {Failure, messageOf} from '../../library/protocol/failure.js';
import {withConnection} from '../script/connection.js';
import {pastTense} from '../script/decisions.js';
import {note, print, printJson} from '../script/output.js';
import {showAndAsk} from './inbox/asking.js';
import {type InboxOptions, onlyRequest, visitOptions} from './inbox/finding.js';
import {gistLines, headline, idOf} from './inbox/showing.js';

export type DecideCommandOptions = InboxOptions & {
	readonly id: string;
	readonly decision: Decision;
	readonly note: string;
	/** Whether to show the request on the terminal, and sign only on a typed yes. */
	readonly asksFirst: boolean;
	readonly keepsHistory: boolean;
};

/** How long the caller has to say that a decision arrived, beyond the wait for the server. */
const confirmationMs = 3000;

function checkWaiting(request: InboxRequest): void {
	const {verdict} = request.log;
	if (!verdict) return;
	const why = safeLine(verdictText(verdict), 300);
	throw new Failure('incomplete', `Nothing was signed, because request ${idOf(request)} is over (${why}).`);
}

/** Shows the request and asks whether to approve it. Throws unless the person says yes. */
async function askFirst(request: InboxRequest, {trusted, note}: DecideCommandOptions): Promise<void> {
	const isApproved = await showAndAsk(request, trusted, note !== '');
	checkWaiting(request);
	if (isApproved) return;
	const remedy = `To reject it: agent-console reject ${idOf(request)}`;
	throw new Failure('incomplete', `Nothing was signed, and it still waits. ${remedy}`);
}

/** An approval that cannot be stored is not sent. A rejection is never held up. */
function keeper(
	nc: Connection,
	{decision, keepsHistory}: DecideCommandOptions,
): ((signed: Signed) => void) | undefined {
	const settings = settingsOf(nc);
	if (!keepsHistory || !settings) return undefined;
	const log = new SignedLog(historyFolder(settings.servers, settings.principal, process.env));
	return signed => {
		try {
			explaining('write', log.file, () => log.append(signed));
		} catch (error) {
			if (decision === 'reject') note(`The rejection is not recorded for audit. ${messageOf(error)}`);
			else throw new Failure('invalid', `Nothing was sent. ${messageOf(error)} Or approve with --no-history.`);
		}
	};
}

/** Gives whether the caller has confirmed that the decision arrived. */
async function sign(nc: Connection, request: InboxRequest, options: DecideCommandOptions): Promise<boolean> {
	checkWaiting(request);
	const confirmed = new Promise<boolean>(resolve => {
		request.deciders.onChange = () => request.deciders.hasOurs && resolve(true);
	});
	await request.decide(options.decision, options.note);
	const timer = new AbortController();
	const late = sleep(patienceOf(nc) + confirmationMs, false, {signal: timer.signal});
	return Promise.race([confirmed, late]).finally(() => {
		timer.abort();
		request.giveUp();
	});
}

export function runDecide(options: DecideCommandOptions): Promise<number> {
	const {id, host, trusted, decision} = options;
	trusted.load();
	return withConnection(options.connect, nc => {
		const key = receiptSignerOf(nc, host.signingKey)?.user;
		if (!key) throw new Failure('invalid', 'A decision counts only if it is signed. Give --nkey or --signing-key.');
		return visit(nc, host, {...visitOptions(options), keepSigned: keeper(nc, options)}, async found => {
			const request = onlyRequest(found, id);
			if (options.asksFirst) await askFirst(request, options);
			else note([headline(request, trusted), ...gistLines(request)].join('\n'));
			const isConfirmed = await sign(nc, request, options);
			if (options.isJson) printJson({id: request.digest, decision, by: key, confirmed: isConfirmed});
			else print(`${isConfirmed ? pastTense[decision] : 'signed, not confirmed:'} ${idOf(request)}\n`);
			if (isConfirmed) return 0;
			note(
				`The caller did not say that it arrived. It may have left, be an older release, or not trust ${trusted.describe(key)}. If it still waits, this lists it: agent-console inbox`,
			);
			return 4;
		});
	});
}
