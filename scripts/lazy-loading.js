import {editPackages} from './edit-packages.js';

/** An object with one method, whose target is made at the first call. */
const onFirstCall = (method, target) => `{${method}(text) {return (this.target ??= ${target}).${method}(text)}}`;

const segmenter = [/(?<=^const \w+ = )new Intl\.Segmenter\(.*\)/m, found => onFirstCall('segment', found)];
const emojiPattern = [String.raw`/^\p{RGI_Emoji}$/v`, found => onFirstCall('test', found)];
const devMode = [/process\.env\['DEV'\]/g, 'undefined'];
const instantiateAtOnce = `(imports, done) => {
	const instance = new WebAssembly.Instance(new WebAssembly.Module(Buffer.from(H.split(',')[1], 'base64')), imports);
	done(instance);
	return instance.exports;
}`;

/** Keeps our dependencies from loading, at the start, what most runs never need. */
export const lazyLoading = editPackages('lazy-loading', {
	'@nats-io/transport-node/lib/node_transport.js': [
		[/^const node_(tls|dns)_1 = .*/gm, ''],
		[/node_(tls|dns)_1(\.default)?/g, 'require("node:$1")'],
	],
	// We sign with Node's own Ed25519, so no login goes through this one, which is written in JavaScript.
	'@nats-io/nats-core/lib/nkeys.js': [['require("@nats-io/nkeys")', '{}']],
	// The global is the whole of Web Crypto.
	'@nats-io/nuid/lib/nuid.js': [
		['globalThis?.crypto?.getRandomValues', 'true'],
		['globalThis.crypto.getRandomValues', 'require("node:crypto").randomFillSync'],
	],
	// The layout engine would fetch its own inline WebAssembly, and Node's HTTP client takes 35 ms to load.
	'yoga-layout/dist/binaries/yoga-wasm-base64-esm.js': [
		['if(h.instantiateWasm)', `h.instantiateWasm = ${instantiateAtOnce};$&`],
		['return loadYoga.ready', 'return loadYoga'],
	],
	'yoga-layout/dist/src/index.js': [['await loadYoga()', 'loadYoga()']],
	// Ink reads DEV=true as a wish for its own developer tools, although people set it for other programs.
	'ink/build/ink.js': [devMode],
	'ink/build/reconciler.js': [devMode],
	// Unicode's tables of graphemes and emoji take as long again.
	'string-width/index.js': [segmenter, emojiPattern],
	'ink/build/line-update.js': [segmenter],
	'wrap-ansi/index.js': [segmenter],
	'slice-ansi/tokenize-ansi.js': [segmenter],
	'@alcalzone/ansi-tokenize/build/tokenize.js': [segmenter],
});
