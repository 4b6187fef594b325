import fs from 'node:fs';
import path from 'node:path';
import {build} from 'esbuild';
import {History, type HistoryOptions} from '../../../source/core/history/history.js';
import {logFile} from '../../../source/core/history/layout.js';
import type {TurnRecord} from '../../../source/core/history/records.js';
import {afterTest, temporaryFolder} from '../../support/cleanup.js';

export const key = 'echo/alice/one';
export const prompt = (turn: string, text = 'hi'): TurnRecord => ({turn, at: 1, type: 'prompt', text, files: []});
export const say = (turn: string, text: string, at = 2): TurnRecord => ({turn, at, type: 'text', text});
export const end = (turn: string): TurnRecord => ({turn, at: 3, type: 'end', outcome: 'complete', text: ''});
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

	function write(records: TurnRecord[], to = key) {
		const history = open();
		for (const record of records) history.append(to, record);
		history.close();
	}

	function read(from = key) {
		const reader = open().reader(from);
		const turns: TurnRecord[][] = [];
		while (reader.hasMore) turns.unshift(...reader.older());
		return turns;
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
