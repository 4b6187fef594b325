#!/usr/bin/env node
// The title replaces the arguments in `ps`, and they may hold a password, so it is set before anything is loaded.
process.title = 'agent-console';

const {main} = await import('./main.js');
process.exit(await main(process.argv.slice(2)));
