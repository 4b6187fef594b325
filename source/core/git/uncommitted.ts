import {Trees} from './changes.js';
import {Checkout} from './checkout.js';
import {repositoryOf} from './repository.js';

/** The diff of a folder against its repository's last commit, with new files, and what had to be left out of it. */
export async function uncommittedDiff(folder: string): Promise<{patch: Buffer; unfit: readonly string[]}> {
	const {root, gitFolder, prefix} = await repositoryOf(folder);
	const checkout = await Checkout.guarded(root, gitFolder);
	const {tree, head, unfit} = await checkout.capture(await checkout.status());
	const trees = new Trees(gitFolder);
	const patch = await trees.patch(head ?? (await trees.empty()), tree, prefix);
	return {patch, unfit: unfit.filter(file => file.startsWith(prefix))};
}
