import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {rmSync} from 'node:fs';
import {mkdtemp, readFile, writeFile} from 'node:fs/promises';
import {tmpdir} from 'node:os';
import {join} from 'node:path';

/** Its message is written for a person, and names the remedy. */
class EditorError extends Error {}

/** What a shell exits with when it cannot find or run a command. */
const cannotRun = [126, 127];

async function runEditor(editor: string, file: string, env: NodeJS.ProcessEnv): Promise<void> {
	// The setting is a shell command, as it is for git, so it may have quotes and arguments.
	const child =
		process.platform === 'win32'
			? spawn(`${editor} "${file}"`, {stdio: 'inherit', env, shell: true})
			: spawn('/bin/sh', ['-c', `${editor} "$1"`, 'sh', file], {stdio: 'inherit', env});
	const [code, signal] = await once(child, 'exit');
	if (code === 0) return;
	if (cannotRun.includes(code)) {
		throw new EditorError(`Cannot run the editor "${editor}". Set $VISUAL or $EDITOR to one that is installed.`);
	}

	const ending = signal ?? `status ${code}`;
	throw new EditorError(`"${editor}" ended with ${ending}, so the draft is unchanged. Save and quit to keep edits.`);
}

/** Lets the person edit a text in their own editor, which needs the terminal: see `Screen.handOver`. */
export async function editExternally(text: string, env: NodeJS.ProcessEnv = process.env): Promise<string> {
	let folder: string | undefined;
	const remove = (): void => {
		if (folder) rmSync(folder, {recursive: true, force: true});
	};

	process.on('exit', remove);
	try {
		folder = await mkdtemp(join(tmpdir(), 'agent-console-'));
		const file = join(folder, 'draft.md');
		// Editors end a file with a newline. Adding it here lets a draft's own last newline survive.
		await writeFile(file, text === '' ? '' : `${text}\n`, {mode: 0o600});
		await runEditor(env.VISUAL?.trim() || env.EDITOR?.trim() || 'vi', file, env);
		const edited = await readFile(file, 'utf8');
		return edited.replaceAll('\r\n', '\n').replace(/^\ufeff|\n$/g, '');
	} catch (error) {
		if (error instanceof EditorError) throw error;
		throw new EditorError(`Cannot use a temporary file for the editor: ${(error as Error).message}. Check $TMPDIR.`);
	} finally {
		process.off('exit', remove);
		remove();
	}
}
