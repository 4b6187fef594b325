// The start of dist/cli.cjs. Compiling would take a third of a short command's time, so the build stores V8's compiled
// code beside each chunk of the program. Node's own loaders cannot be given that, and this one can.
const fs = require('node:fs');
const path = require('node:path');
const {pathToFileURL} = require('node:url');
const {Script} = require('node:vm');

/** Compiled code fits only the build of Node that made it. The size tells apart two builds of one version. */
const engine = [process.version, process.platform, process.arch, fs.statSync(process.execPath).size].join('-');
const compiledFileOf = chunk => `${chunk}.${engine}.v8`;
const loaded = new Map();

/** Runs a chunk once, and gives its exports. Without compiled code that it accepts, V8 compiles the source as usual. */
function loadChunk(filename) {
	if (!loaded.has(filename)) {
		const compiled = compiledFileOf(filename);
		const cachedData = fs.existsSync(compiled) ? fs.readFileSync(compiled) : undefined;
		const run = new Script(fs.readFileSync(filename, 'utf8'), {filename, cachedData}).runInThisContext();
		const load = name => (name.startsWith('.') ? loadChunk(path.join(filename, '..', name)) : require(name));
		const chunk = {exports: {}};
		run(chunk, load, {url: pathToFileURL(filename).href});
		loaded.set(filename, chunk.exports);
	}

	return loaded.get(filename);
}

module.exports = {compiledFileOf, loadChunk};
