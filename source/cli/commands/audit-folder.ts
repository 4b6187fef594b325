import fs from 'node:fs';
import {type LoggedRequest, pathsIn, readLogged} from '../../core/approvals/receipt-folder.js';
import {askerOf, fileAsData} from '../../core/approvals/wording.js';
import {cannot, explaining} from '../../core/files/problem.js';
import {safeLine} from '../../core/text/safe.js';
import {count, dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import {progressOf} from '../../library/approvals/judge.js';
import type {KeyList} from '../../library/approvals/key-list.js';
import {checkPolicy, type Policy} from '../../library/approvals/policy.js';
import type {FileVerdict, ReceiptFile} from '../../library/approvals/receipt-file.js';
import {shortId} from '../../library/approvals/request.js';
import {shortKey} from '../../library/identity/keys.js';
import {policyLabels} from '../arguments/trust-flags.js';
import {pastTense} from '../script/decisions.js';
import {note, outputLost, printEach} from '../script/output.js';

export type AuditFolderOptions = {
	readonly folder: string;
	readonly policy?: Policy;
	readonly since: number;
	readonly trusted: TrustedKeys;
	readonly isJson: boolean;
};

/** The time of the last decision, by its signer's clock. */
const timeOf = ({evidence}: ReceiptFile): string | undefined =>
	evidence.map(({receipt}) => receipt.claims.at).sort((a, b) => Date.parse(b) - Date.parse(a))[0];

function decidersOf({rulings}: FileVerdict): string[] {
	return (['approve', 'reject'] as const).map(decision => {
		const names = rulings.flatMap(({claims, name, standing, retired}) => {
			if (claims?.decision !== decision) return [];
			if (name === undefined) return `${shortKey(claims.by)} (not trusted)`;
			if (standing === 'retired key') return `${name} (after the key was retired)`;
			if (standing !== 'counts') return `${name} (${standing})`;
			return retired ? `${name} (key retired ${retired.slice(0, 10)})` : name;
		});
		return names.length > 0 ? `${pastTense[decision]} by ${[...new Set(names)].join(', ')}` : '';
	});
}

function findingOf(verdict: FileVerdict, policy?: Policy): string {
	const {decision} = verdict;
	const demand = policy?.from.join(', ');
	if (decision === 'approved') return demand ? `meets ${demand}` : 'signed as asked';
	if (decision !== 'undecided') return decision;
	return `${demand ? `does not meet ${demand}` : 'not approved'}: ${progressOf({...verdict, decision})}`;
}

/** The request's own words come last, so that they cannot pass for a finding. */
function toLine(logged: LoggedRequest, keys: KeyList, policy?: Policy): string {
	const invalid = (why: string): string => safeLine(`INVALID  ${logged.path}: ${why}`, 1000);
	if (logged.unreadable !== undefined) return invalid(logged.unreadable);
	const {file, verdict} = logged;
	if (verdict.decision === 'invalid') return invalid(verdict.faults[0] ?? '');
	const {digest, envelope, terms} = file.request;
	const key = askerOf(file);
	const asker = key ? (keys.withRetired.nameOf(key) ?? shortKey(key)) : 'an unverified sender';
	const onBehalf = terms?.for && terms.for !== asker ? ` for ${terms.for}` : '';
	const files = envelope.attachments.length > 0 && count(envelope.attachments.length, 'file');
	const facts = dotted(findingOf(verdict, policy), ...decidersOf(verdict), `${asker} asked${onBehalf}`, files);
	return `${timeOf(file) ?? 'never decided'}  ${shortId(digest)}  ${safeLine(facts, 2000)}  ┃ ${safeLine(envelope.prompt, 200)}`;
}

function toJson(logged: LoggedRequest, keys: KeyList) {
	const {path} = logged;
	if (logged.unreadable !== undefined) return {path, decision: 'invalid', faults: [logged.unreadable]};
	const {file, verdict} = logged;
	return {path, at: timeOf(file) ?? null, id: file.request.digest, ...fileAsData(file, verdict, keys)};
}

const decisionOf = (logged: LoggedRequest) => (logged.unreadable === undefined ? logged.verdict.decision : 'invalid');

/** The time in a file that has been changed cannot be believed. */
const isBefore = (since: number, logged: LoggedRequest): boolean =>
	logged.unreadable === undefined && decisionOf(logged) !== 'invalid' && Date.parse(timeOf(logged.file) ?? '') < since;

export async function runAuditFolder({folder, policy, since, trusted, isJson}: AuditFolderOptions): Promise<number> {
	const keys = trusted.load();
	if (policy) checkPolicy(policy, keys.withRetired, policyLabels);
	if (!explaining('list', folder, () => fs.statSync(folder).isDirectory()))
		throw cannot('list', folder, 'it is not a folder. To check one file, use: agent-console verify');

	const totals = {approved: 0, rejected: 0, undecided: 0, invalid: 0};
	let others = 0;
	function* requests(): Generator<LoggedRequest> {
		for (const place of pathsIn(folder)) {
			const logged = readLogged(place, keys, policy);
			if (!logged) others++;
			if (!logged || isBefore(since, logged)) continue;
			totals[decisionOf(logged)]++;
			yield logged;
		}
	}

	const listed = await printEach(requests(), {
		isJson,
		toJson: logged => toJson(logged, keys),
		toText: logged => toLine(logged, keys, policy),
	});
	if (outputLost.aborted) return 1;
	const parts = Object.entries(totals).flatMap(([decision, total]) => (total > 0 ? `${total} ${decision}` : []));
	note(dotted(count(listed, 'request'), ...parts, others > 0 && `${count(others, 'other file')} passed over`));
	return totals.invalid > 0 || (policy && totals.undecided > 0) ? 1 : 0;
}
