import {define} from '../command.js';
import {needTerminal} from '../values.js';

export const demo = define({
	name: 'demo',
	maxInput: 0,
	summary: 'try it on a private server',
	about: `Open the console on a private server with a few scripted agents. It uses none of
your contexts or history, and leaves nothing behind.`,
	flags: {},
	exitCodes: {0: 'you quit', 2: 'bad usage, or no terminal'},
	async run() {
		needTerminal();
		return (await import('../../commands/demo.js')).runDemo();
	},
});
