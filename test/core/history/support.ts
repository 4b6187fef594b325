import fs from 'node:fs';
import path from 'node:path';
import {build} from 'esbuild';
import type {CallRecord} from '../../../source/core/calls/events.js';
import {History, type HistoryOptions} from '../../../source/core/history/history.js';
import {logFile} from '../../../source/core/history/layout.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';

export const key = 'echo/alice/one';
export const prompt = (turn: string, text = 'hi'): CallRecord => ({turn, at: 1, type: 'prompt', text, files: []});
export const say = (turn: string, text: string, at = 2): CallRecord => ({turn, at, type: 'text', text});
export const end = (turn: string): CallRecord => ({turn, at: 3, type: 'end', outcome: 'complete', text: ''});
export const whole = (turn: string, text = 'hello') => [prompt(turn), say(turn, text), end(turn)];

/** A state folder, on which any number of consoles can be opened. */
export function setUp() {
	const state = temporaryFolder();
	const problems: string[] = [];
	const settings = {servers: ['127.0.0.1:4222'], principal: 'alice', env: {XDG_STATE_HOME: state}};
	function open(options: Partial<HistoryOptions> = {}) {
		const history = new History({...settings, onProblem: message => problems.push(message), ...options});
		afterTest(() => history.close());
		return history;
	}

	function write(records: CallRecord[], to = key) {
		const history = open();
		for (const record of records) history.append(to, record);
		history.close();
	}

	/** The records of each page. */
	function read(from = key) {
		const reader = open().reader(from);
		const pages = [];
		while (reader.hasOlder) pages.unshift(...reader.older());
		return pages.map(page => {
			const {opening, records} = reader.read(page);
			return page.page === 0 ? [opening, ...records] : records;
		});
	}

	/** Builds a program that runs `code` with `history` open on this folder. */
	async function program(code: string) {
		const outfile = path.join(temporaryFolder(), 'console.mjs');
		const contents = `import {History} from './source/core/history/history.js';
			const history = new History({...${JSON.stringify(settings)}, onProblem: console.log}); ${code}`;
		await build({stdin: {contents, resolveDir: '.'}, bundle: true, platform: 'node', format: 'esm', outfile});
		return outfile;
	}

	const {folder} = open();
	const files = () => fs.readdirSync(folder).map(name => path.join(folder, name));
	const stored = () =>
		files()
			.map(file => fs.readFileSync(file, 'utf8'))
			.join('');
	return {state, folder, log: logFile(folder, key), problems, open, write, read, program, files, stored};
}
