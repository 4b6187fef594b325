import {existsSync} from 'node:fs';
import {checkReceiptPlace} from '../../core/approvals/receipt-files.js';
import {loginFiles, refuseInside} from '../../core/coding-agents/folder.js';
import {type CodingAgentSettings, serveAgent} from '../../core/coding-agents/host.js';
import {whyUnavailable} from '../../core/coding-agents/installed.js';
import {Launcher} from '../../core/coding-agents/launcher.js';
import {checkPolicy} from '../../library/approvals/policy.js';
import {describeDemand} from '../../library/approvals/request.js';
import {Failure} from '../../library/protocol/failure.js';
import {policyLabels} from '../arguments/trust-flags.js';
import {type ServeOptions, serveWith} from './serve.js';

export type CodingAgentOptions = ServeOptions &
	Pick<
		CodingAgentSettings,
		'kind' | 'mode' | 'allowsAlways' | 'budget' | 'approvers' | 'trustsFolder' | 'passedVariables'
	> & {
		readonly signingKeyFile?: string;
	};

export async function runCodingAgent(options: CodingAgentOptions): Promise<number> {
	const {kind, trusted, approvers} = options;
	const demand = approvers && checkPolicy(approvers.policy, trusted.load(), {...policyLabels, from: '--approvers'});
	const problem = whyUnavailable(kind, process.env);
	if (problem) throw new Failure('invalid', problem);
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
	const settings = {...options, folder, seeds, separatesSenders: true};
	// What would keep it from starting is said before we connect.
	await new Launcher({...settings, hasApprovers: approvers !== undefined, env: () => process.env}).launch();
	return serveWith(options, async (nc, env, listeners, signal) => {
		const agent = await serveAgent(nc, {...settings, env: () => env}, listeners, {signal});
		for (const line of await agent.warmUp()) listeners.log(line);
		if (demand) listeners.log(`Whatever it asks needs approval by ${describeDemand(demand)}.`);
		return agent;
	});
}
