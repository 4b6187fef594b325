// The load process: a fleet, one of whose agents takes prompts.
import {connect} from '@nats-io/transport-node';
import {startApprover} from './approver.js';
import {Author} from './author.js';
import {DeskLoad} from './desk.js';
import {Fleet} from './fleet.js';
import {serve} from './serve.js';

let fleet;
let author;
let desk;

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
	deskMembers(options) {
		desk = new DeskLoad(options);
		return desk.join();
	},
	deskRequests: count => desk.send(count),
	deskAnswers: () => desk.startAnswering(),
	answerStatus: () => fleet.answerStatus(),
	churn: rates => fleet.churn(rates),
	nextPrompt: () => author.nextPrompt(),
	write: pace => author.write(pace),
	end: () => author.end(),
	flood: chunks => author.flood(chunks),
});
