import {existsSync, realpathSync, statSync} from 'node:fs';
import path from 'node:path';
import {toText} from '../../library/protocol/json.js';
import {type FileToSend, inspectFile, readFiles} from '../files/attachments.js';
import {expandPath} from '../files/paths.js';
import {cannot, explaining} from '../files/problem.js';
import {maskSeeds} from '../text/secrets.js';

/** The folders whose files an assistant may send. A model can be talked into attaching anything that it can name. */
export class Roots {
	readonly folders: readonly string[];

	constructor(folders: readonly string[]) {
		this.folders = folders.map(folder => {
			const real = explaining('use --root', folder, () => realpathSync.native(expandPath(folder)));
			if (!statSync(real).isDirectory()) throw cannot('use --root', folder, 'it is not a folder. Name one.');
			return real;
		});
	}

	/** `limit` is the most bytes that the request may take. `returned` has the files from agents, which may be passed on. */
	inspect(named: string, limit: number, returned: readonly string[]): FileToSend {
		const file = expandPath(named);
		const folders = returned.includes(file) ? [path.dirname(file)] : this.folders;
		if (folders.length === 0) throw cannot('attach', file, 'no folder is allowed. The user can name one with --root.');
		// A model knows neither the folder that we run in, nor the allowed ones.
		if (!existsSync(file))
			throw cannot('attach', file, `there is no such file. Give a full path, under: ${folders.join(', ')}`);
		const real = explaining('attach', file, () => realpathSync.native(file));
		if (!folders.some(folder => real.startsWith(path.join(folder, path.sep)))) {
			throw cannot('attach', file, `it is outside the allowed folders, which are: ${folders.join(', ')}`);
		}

		const found = {...inspectFile(real), name: path.basename(file)};
		const holdsSeed = readFiles([found], limit).some(({content}) => maskSeeds(toText(content)) !== toText(content));
		if (holdsSeed) throw cannot('attach', file, 'it holds an NKEY seed, which is a secret. Leave it out.');
		return found;
	}
}
