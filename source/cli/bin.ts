import {isPassedOver} from './commands/hook/pass-over.js';

// Should Node run out of work before the command has ended, that must not read as success.
process.exitCode = 13;

async function start(argv: readonly string[]): Promise<number> {
	const [command, ...words] = argv;
	if (command === 'hook' && (await isPassedOver(words))) return 0;
	if (command === 'run-in-background') return (await import('./commands/run/background.js')).runInBackground(words);
	if (command === 'demo-coder') return (await import('./demo/coder.js')).runCoder(words);
	return (await import('./main.js')).main(argv);
}

void start(process.argv.slice(2)).then(code => process.exit(code));
