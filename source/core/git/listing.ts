import {glob} from 'tinyglobby';
import {Git} from './git.js';

/** Outside a repository, a walk may have a whole home folder before it. */
const walkMs = 3000;

/** The files under a folder that git does not ignore, or outside a repository as many as a short walk finds. */
export function filesUnder(folder: string): Promise<string[]> {
	// An agent may have written the repository's settings, and this one names a program.
	const git = new Git(folder, {config: {'core.fsmonitor': 'false'}});
	return git
		.list(['ls-files', '-z', '--cached', '--others', '--exclude-standard'])
		.catch(() => glob('**', {cwd: folder, followSymbolicLinks: false, signal: AbortSignal.timeout(walkMs)}));
}
