// The load process: a fleet, one of whose agents takes prompts.
import {connect} from '@nats-io/transport-node';
import {startApprover} from './approver.js';
import {Author} from './author.js';
import {Fleet} from './fleet.js';
import {serve} from './serve.js';

let fleet;
let author;

serve({
	async open({url, ...options}) {
		const nc = await connect({servers: url});
		fleet = new Fleet(nc, options);
		author = new Author(nc, fleet.target.promptSubject);
		await nc.flush();
		return fleet.target.address;
	},
	ready() {},
	approver: () => startApprover(author.nc),
	answerStatus: () => fleet.answerStatus(),
	churn: rates => fleet.churn(rates),
	nextPrompt: () => author.nextPrompt(),
	write: pace => author.write(pace),
	end: () => author.end(),
	flood: chunks => author.flood(chunks),
});
