#!/usr/bin/env node
// Starts the program with Node's compile cache, where Node has one. Only code that is loaded after this gains from it.
const {lstatSync, mkdirSync} = require('node:fs');
const {enableCompileCache} = require('node:module');
const path = require('node:path');

/** Gates run what is in the cache, so it is used only if nobody else can write there. Node's default is in /tmp. */
function privateCache({XDG_CACHE_HOME = '', HOME = ''}) {
	const home = path.isAbsolute(XDG_CACHE_HOME) ? XDG_CACHE_HOME : path.join(HOME, '.cache');
	const folder = path.join(home, 'agent-console', 'compiled');
	try {
		if (!path.isAbsolute(folder)) return undefined;
		mkdirSync(folder, {recursive: true, mode: 0o700});
		const {uid, mode} = lstatSync(folder);
		return uid === process.getuid?.() && (mode & 0o077) === 0 ? folder : undefined;
	} catch {
		return undefined;
	}
}

// The title replaces the arguments in `ps`, and they may hold a password, so it is set before anything is loaded.
process.title = 'agent-console';
const cache = enableCompileCache && privateCache(process.env);
if (cache) enableCompileCache(cache);
import('./program.mjs');
