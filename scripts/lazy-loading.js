import {editPackages} from './edit-packages.js';

/** An object with one method, whose target is made at the first call. */
const onFirstCall = (method, target) => `{${method}(text) {return (this.target ??= ${target}).${method}(text)}}`;

const segmenter = [/(?<=^const \w+ = )new Intl\.Segmenter\(.*\)/m, found => onFirstCall('segment', found)];
const emojiPattern = [String.raw`/^\p{RGI_Emoji}$/v`, found => onFirstCall('test', found)];

/** Keeps Ink's packages from loading, at the start, what most runs never need. */
export const lazyLoading = editPackages('lazy-loading', {
	// The layout engine would fetch its own inline WebAssembly, and Node's HTTP client takes 35 ms to load.
	'yoga-layout/dist/binaries/yoga-wasm-base64-esm.js': [[/^/, 'const fetch = undefined;']],
	// Unicode's tables of graphemes and emoji take as long again.
	'string-width/index.js': [segmenter, emojiPattern],
	'ink/build/line-update.js': [segmenter],
	'wrap-ansi/index.js': [segmenter],
	'slice-ansi/tokenize-ansi.js': [segmenter],
	'@alcalzone/ansi-tokenize/build/tokenize.js': [segmenter],
});
