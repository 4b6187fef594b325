import type {HLJSApi} from 'highlight.js';
import core from 'highlight.js/lib/core';
import bash from 'highlight.js/lib/languages/bash';
import c from 'highlight.js/lib/languages/c';
import cpp from 'highlight.js/lib/languages/cpp';
import css from 'highlight.js/lib/languages/css';
import diff from 'highlight.js/lib/languages/diff';
import go from 'highlight.js/lib/languages/go';
import ini from 'highlight.js/lib/languages/ini';
import java from 'highlight.js/lib/languages/java';
import javascript from 'highlight.js/lib/languages/javascript';
import json from 'highlight.js/lib/languages/json';
import python from 'highlight.js/lib/languages/python';
import ruby from 'highlight.js/lib/languages/ruby';
import rust from 'highlight.js/lib/languages/rust';
import sql from 'highlight.js/lib/languages/sql';
import typescript from 'highlight.js/lib/languages/typescript';
import xml from 'highlight.js/lib/languages/xml';
import yaml from 'highlight.js/lib/languages/yaml';
import {type Paint, style} from '../text/style.js';

const languages = {
	bash,
	c,
	cpp,
	css,
	diff,
	go,
	ini,
	java,
	javascript,
	json,
	python,
	ruby,
	rust,
	sql,
	typescript,
	xml,
	yaml,
};

const scopes: readonly (readonly [Paint, string])[] = [
	[style.magenta, 'keyword doctag template-tag'],
	[style.green, 'string regexp addition'],
	[style.yellow, 'number literal symbol bullet'],
	[style.blue, 'title section name selector-tag selector-id selector-class'],
	[style.cyan, 'built_in type attr attribute variable template-variable meta'],
	[style.red, 'deletion'],
	[style.dim, 'comment'],
];
const paints = new Map(scopes.flatMap(([paint, names]) => names.split(' ').map(name => [name, paint] as const)));

const escapes: Record<string, string> = {'&amp;': '&', '&lt;': '<', '&gt;': '>', '&quot;': '"', '&#x27;': "'"};

/** A longer line is not highlighted, since several grammars take quadratic time. */
const maxLineLength = 400;

let highlighter: HLJSApi | undefined;

function load(): HLJSApi {
	const instance = core.newInstance();
	for (const [name, grammar] of Object.entries(languages)) instance.registerLanguage(name, grammar);
	instance.registerAliases(['shell', 'console'], {languageName: 'bash'});
	return instance;
}

/** highlight.js writes only nested spans and escaped text. The innermost span that has a style wins. */
function fromHtml(html: string): string {
	const open: (Paint | undefined)[] = [];
	return html.replace(/<span class="(?:hljs-)?([^" ]*)[^>]*>|<\/span>|[^<]+/g, (part, scope?: string) => {
		if (scope !== undefined) open.push(paints.get(scope) ?? open.at(-1));
		else if (part === '</span>') open.pop();
		else {
			const text = part.replace(/&[#\w]+;/g, entity => escapes[entity] ?? entity);
			return open.at(-1)?.(text) ?? text;
		}

		return '';
	});
}

/** Colours code in a known language, and leaves any other as it is. */
export function colourCode(code: string, language: string): string {
	if (language === '' || code.split('\n').some(line => line.length > maxLineLength)) return code;
	highlighter ??= load();
	if (!highlighter.getLanguage(language)) return code;
	return fromHtml(highlighter.highlight(code, {language, ignoreIllegals: true}).value);
}
