import {define} from '../command.js';
import {notBlank} from '../values.js';

export const keygen = define({
	name: 'keygen',
	usage: '[file]',
	maxInput: 1,
	summary: 'make a key to log in and sign with',
	about: `Write a new user seed to a file that only you can read, and print its public
key. It never writes over a file. The default is ~/.config/agent-console/key.nk.`,
	flags: {},
	examples: ['agent-console keygen alice.nk > alice.pub'],
	exitCodes: {0: 'written', 2: 'bad usage, or the file exists or cannot be written'},
	run: async ({input: [file]}) => (await import('../../commands/keygen.js')).runKeygen(notBlank(file, 'The file name')),
});
