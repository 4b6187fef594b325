import {existsSync} from 'node:fs';
import {checkReceiptPlace} from '../../core/approvals/receipt-files.js';
import {type CodingAgentSettings, serveCodingAgent} from '../../core/coding-agents/bridge.js';
import {confinedCodex, confinedCodexMode, refuseSystemSeeds} from '../../core/coding-agents/codex-sandbox.js';
import {loginFiles, refuseInside} from '../../core/coding-agents/folder.js';
import {whyUnavailable} from '../../core/coding-agents/installed.js';
import {knownAgents} from '../../core/coding-agents/known.js';
import {runnable} from '../../core/programs/find.js';
import {checkPolicy} from '../../library/approvals/policy.js';
import {describeDemand} from '../../library/approvals/request.js';
import {Failure} from '../../library/protocol/failure.js';
import {policyLabels} from '../arguments/trust-flags.js';
import {type ServeOptions, serveWith} from './serve.js';

export type CodingAgentOptions = ServeOptions &
	Pick<CodingAgentSettings, 'known' | 'mode' | 'allowsAlways' | 'budget' | 'approvers'> & {
		readonly signingKeyFile?: string;
	};

export function runCodingAgent(options: CodingAgentOptions): Promise<number> {
	const {known, trusted, approvers} = options;
	const demand = approvers && checkPolicy(approvers.policy, trusted.load(), {...policyLabels, from: '--approvers'});
	const problem = known && whyUnavailable(known, process.env);
	if (problem) throw new Failure('invalid', problem);
	runnable(options.command, process.env);
	const folder = process.cwd();
	const keyList = trusted.file?.path;
	const seeds = [...loginFiles(options.connect, process.env), options.signingKeyFile].filter(
		file => file !== undefined,
	);
	refuseInside(folder, {
		seed: seeds,
		// Where keys matter, a list that does not exist yet would count as soon as the agent had written it.
		'key list': [keyList && (options.allow.length > 0 || approvers || existsSync(keyList)) ? keyList : undefined],
		'receipts folder': [approvers?.receipts],
	});
	if (approvers?.receipts) checkReceiptPlace(`${approvers.receipts}/`);
	const isConfined = known === knownAgents.codex && (options.mode ?? confinedCodexMode) === confinedCodexMode;
	if (isConfined) refuseSystemSeeds(seeds);
	return serveWith(options, async (nc, env, listeners, signal) => {
		const confined = isConfined ? confinedCodex(folder, env) : undefined;
		const served = await serveCodingAgent(nc, {...options, folder, env, known: confined ?? known}, listeners, signal);
		listeners.log(served.modeNote);
		if (isConfined && !confined) listeners.log('To keep Codex to its folder, set CODEX_PATH to the codex program.');
		if (demand) listeners.log(`Whatever it asks needs approval by ${describeDemand(demand)}.`);
		return served;
	});
}
