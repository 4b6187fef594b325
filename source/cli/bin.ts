// The title replaces the arguments in `ps`, and they may hold a password, so it is set before anything is loaded.
process.title = 'agent-console';
// Should Node run out of work before the command has ended, that must not read as success.
process.exitCode = 13;

void import('./main.js').then(async ({main}) => process.exit(await main(process.argv.slice(2))));
