import type {Links} from 'marked';
import {parse, TooComplex} from './parse.js';

const maxDefinitions = 256;
export const maxDefinitionLength = 512;

function linksIn(line: string): Links {
	try {
		return parse(line).links;
	} catch (error) {
		if (error instanceof TooComplex) return {};
		throw error;
	}
}

/** The link definitions of a message, which any of its blocks may refer to. Parsed only when one is rendered. */
export class Definitions {
	/** Changes whenever a reference might resolve differently. */
	revision = 0;
	#count = 0;
	#unparsed: string[] = [];
	#parsed: Links = {};
	#unfinished = '';

	add(line: string): void {
		if (this.#count >= maxDefinitions || line.length > maxDefinitionLength) return;
		this.#count++;
		this.#unparsed.push(structuredClone(line));
		this.revision++;
	}

	/** A message often ends in a definition with no newline after it, which counts until the line changes. */
	setUnfinished(line: string): void {
		if (line === this.#unfinished) return;
		this.#unfinished = line;
		this.revision++;
	}

	/** The first definition of a label wins. */
	links(): Links {
		for (const line of this.#unparsed.splice(0)) this.#parsed = {...linksIn(line), ...this.#parsed};
		return this.#unfinished ? {...linksIn(this.#unfinished), ...this.#parsed} : this.#parsed;
	}
}
