// Each of these saves time at the start, which `npm run bench -- prompt start` shows, or mends a fault.
import {editPackages} from './edit-packages.js';

/** An object with one method, whose target is made at the first call. */
const onFirstCall = (method, target) => `{${method}(text) {return (this.target ??= ${target}).${method}(text)}}`;

const segmenter = [/(?<=^const \w+ = )new Intl\.Segmenter\(.*\)/m, found => onFirstCall('segment', found)];
const emojiPattern = [String.raw`/^\p{RGI_Emoji}$/v`, found => onFirstCall('test', found)];
const devMode = [/process\.env\['DEV'\]/g, 'undefined'];

export const patches = editPackages('patches', {
	// Most connections need neither of these modules.
	'@nats-io/transport-node/lib/node_transport.js': [
		[/^const node_(tls|dns)_1 = .*/gm, ''],
		[/node_(tls|dns)_1(\.default)?/g, 'require("node:$1")'],
	],
	// We sign with Node's own Ed25519, so no login goes through this one, which is written in JavaScript.
	'@nats-io/nats-core/lib/nkeys.js': [['require("@nats-io/nkeys")', '{}']],
	// We pass the package in, so meow's reader of package.json, which sorts tables of licences, can be left out.
	'meow/build/options.js': [[/import .*readPackageUpSync.*/, 'const normalizePackageData = () => {};']],
	'meow/build/dependencies.js': [
		[/(?<=^(var|const) \S+ = )(?=(new )?[\w$]+\()|^(?=promisify\()/gm, '/* @__PURE__ */ '],
	],
	// The layout engine would load Node's HTTP client to fetch its own inline WebAssembly.
	'yoga-layout/dist/binaries/yoga-wasm-base64-esm.js': [[/^/, 'const fetch = undefined;']],
	// Ink reads DEV=true as a wish for its own developer tools, although people set it for other programs.
	'ink/build/ink.js': [devMode],
	'ink/build/reconciler.js': [devMode],
	// Plain text needs none of Unicode's tables of graphemes and emoji.
	'string-width/index.js': [segmenter, emojiPattern],
	'ink/build/line-update.js': [segmenter],
	'wrap-ansi/index.js': [segmenter],
	'slice-ansi/tokenize-ansi.js': [segmenter],
	'@alcalzone/ansi-tokenize/build/tokenize.js': [segmenter],
});
