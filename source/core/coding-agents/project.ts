import fs from 'node:fs';
import path from 'node:path';
import type {Env} from '../../library/connection/options.js';
import {isObject} from '../../library/protocol/json.js';
import {toToken} from '../../library/protocol/subjects.js';
import {ifPresent} from '../files/disk.js';
import {stateFolder} from '../files/own-folders.js';
import {cannot, explaining} from '../files/problem.js';
import {readStored, writeStored} from '../files/stored-file.js';
import {safeName} from '../history/layout.js';
import {defaultOwner} from '../inbox/registration.js';

export function realFolder(folder: string): string {
	const real = explaining('work in', folder, () => fs.realpathSync.native(folder));
	if (fs.statSync(real).isDirectory()) return real;
	throw cannot('work in', folder, 'it is a file. Name a folder.');
}

const projectsIn = (env: Env): string => path.join(stateFolder(env), 'run');

/** The `historyFolder` of every project. */
export function projectFolders(env: Env): string[] {
	const parent = projectsIn(env);
	return explaining('read', parent, () => ifPresent(() => fs.readdirSync(parent)) ?? []).map(name =>
		path.join(parent, name),
	);
}

/** What `run` keeps for the folder that it is started in. */
export class Project {
	readonly historyFolder: string;

	/** `folder` must have its symbolic links resolved. */
	constructor(
		readonly folder: string,
		env: Env,
	) {
		this.historyFolder = path.join(projectsIn(env), safeName(path.basename(folder), folder));
	}

	get hasState(): boolean {
		return fs.existsSync(this.historyFolder);
	}

	/** The parts of the address of an agent that works in a folder. */
	placeOf({agent}: {agent: string}, agentFolder: string) {
		return {agent, owner: defaultOwner(), name: this.tokenFor(agentFolder)};
	}

	/**
	 * The last token in the address of an agent that works in a folder. History is filed by address, so a folder keeps
	 * its token for good, and a second one called `api` gets `api-2`.
	 */
	tokenFor(agentFolder: string): string {
		const file = path.join(this.historyFolder, 'folders.json');
		const tokens = readStored(file, fields => (isObject(fields.tokens) ? fields.tokens : undefined)) ?? {};
		const known = tokens[agentFolder];
		if (typeof known === 'string') return known;
		const plain = toToken(path.basename(agentFolder)).slice(0, 56) || 'folder';
		let token = plain;
		for (let number = 2; Object.values(tokens).includes(token); number++) token = `${plain}-${number}`;
		writeStored(file, {tokens: {...tokens, [agentFolder]: token}});
		return token;
	}
}
