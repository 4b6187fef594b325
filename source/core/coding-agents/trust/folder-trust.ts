// A project's own settings can run commands and allow steps, and over ACP an agent loads them without a question.
import {statSync} from 'node:fs';
import path from 'node:path';
import {homeOf} from '../../../library/connection/files.js';
import type {Env} from '../../../library/connection/options.js';
import {Failure} from '../../../library/protocol/failure.js';
import {ifReadable, targetOf} from '../../files/disk.js';
import {stateFolder} from '../../files/own-folders.js';
import {readStored, writeStored} from '../../files/stored-file.js';
import {safeName} from '../../history/layout.js';
import {safeLine} from '../../text/safe.js';
import type {AgentKind} from '../agents/kind.js';
import {foldersUp, mainCheckoutOf, projectFoldersOf} from '../repository.js';
import {effectsOf} from './effects.js';
import {entriesOf} from './settings-files.js';

/** One agent in one folder, which has its symbolic links resolved. */
export type Place = {
	readonly kind: AgentKind;
	readonly folder: string;
	readonly env: Env;
	/** Another folder whose trust counts here, such as the one from which a worktree was made. */
	readonly trustedAs?: string;
};

const hasContent = (file: string): boolean =>
	ifReadable(() => !statSync(file).isDirectory() || entriesOf(file).length > 0) ?? false;

/** The project's files and folders that can run commands or allow steps, wherever the agent would look for them. */
export function projectSettingsOf({kind: {settings}, folder, env}: Place): string[] {
	if (!settings) return [];
	const inEach = (folders: string[], names: readonly string[]): string[] =>
		folders.flatMap(each => names.map(name => path.join(each, name)));
	const files = [
		...inEach(projectFoldersOf(folder), settings.projectFiles),
		...inEach(foldersUp(folder), settings.inheritedFiles ?? []),
	];
	const usersOwn = settings.userFolders(env).map(each => path.resolve(each));
	return [...new Set(files)].filter(file => !isUsersOwn(file, usersOwn) && hasContent(file));
}

/** A home folder may be known by two names. A project's link to the user's settings is still the project's. */
function isUsersOwn(file: string, userFolders: readonly string[]): boolean {
	const real = (folder: string): string => path.join(targetOf(path.dirname(folder)), path.basename(folder));
	return userFolders.some(each => real(each) === path.dirname(file));
}

/** What a yes covers: a repository with its worktrees, or else one folder. A home that is a repository holds too much. */
export function trustedUnitOf({folder, env}: Place): string {
	const checkout = mainCheckoutOf(folder);
	return checkout && checkout !== targetOf(homeOf(env)) ? checkout : folder;
}

function recordOf(place: Place): {file: string; agent: string; folder: string} {
	const [agent, folder] = [place.kind.name, trustedUnitOf(place)];
	const name = safeName(`${agent}-${path.basename(folder)}`, [agent, folder]);
	return {file: path.join(stateFolder(place.env), 'trusted-folders', `${name}.json`), agent, folder};
}

/** Only for a person's own yes. */
export function recordTrust(place: Place): void {
	const {file, ...fields} = recordOf(place);
	writeStored(file, fields);
}

/** Whether the person has said so, to us or in the agent's own terminal. */
export function isTrusted(place: Place): boolean {
	const {file, folder} = recordOf(place);
	const isRecorded = readStored(file, fields => fields.folder === folder);
	if (isRecorded || place.kind.settings?.isTrusted?.(place.folder, place.env)) return true;
	return place.trustedAs !== undefined && isTrusted({...place, folder: place.trustedAs, trustedAs: undefined});
}

/** The settings that keep the agent from starting until its folder is trusted. */
export function untrustedSettingsOf(place: Place): string[] {
	const files = place.kind.settings?.ignoresUntrusted ? [] : projectSettingsOf(place);
	return files.length === 0 || isTrusted(place) ? [] : files;
}

/** Each file, over what is in it. */
export function describeSettings({kind, folder}: Place, files: readonly string[]): string {
	const lines = files.flatMap(file => [
		safeLine(path.relative(folder, file)),
		...effectsOf(file).map(each => `  ${each}`),
	]);
	const heading = `${safeLine(folder)} has settings for ${kind.title} that can run commands or allow steps, unasked:`;
	return [heading, '', ...lines.map(line => `  ${line}`), ''].join('\n');
}

export const trustQuestion = (place: Place): string => `Do you trust ${safeLine(trustedUnitOf(place))}?`;

export class UntrustedFolder extends Failure {
	constructor(
		readonly place: Place,
		readonly files: readonly string[],
		remedy: string,
	) {
		super('invalid', `${describeSettings(place, files)}\nThe folder is not trusted. ${remedy}`);
	}
}
