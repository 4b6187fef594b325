import type {KeyList} from '../../library/approvals/key-list.js';
import {checkPolicy, type Policy} from '../../library/approvals/policy.js';

/** A policy from the arguments of an MCP tool, once it has been checked. */
export class Quorum implements Policy {
	constructor(
		readonly from: readonly string[],
		readonly need: number | undefined,
		keys: KeyList,
		labels: {from: string; need: string},
	) {
		checkPolicy(this, keys, {...labels, for: '`for`'});
	}
}
