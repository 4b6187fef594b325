import {spawn} from 'node:child_process';
import {once} from 'node:events';
import type {InboxRequest} from '../../core/inbox/request.js';
import {type Visit, visit} from '../../core/inbox/visit.js';
import {safeLine} from '../../core/text/safe.js';
import {count} from '../../core/text/words.js';
import {withConnection} from '../script/connection.js';
import {note, print, printJson} from '../script/output.js';
import {type InboxOptions, onlyRequest, visitOptions} from './inbox/finding.js';
import {gistLines, headline, idOf, plainLines, terminalRows, toJson} from './inbox/showing.js';

const asText = (lines: readonly string[]): string => `${lines.join('\n')}\n`;

const deadlineOf = ({deciders}: InboxRequest): number => Date.parse(deciders.terms?.until ?? '') || Number.MAX_VALUE;

function list({requests, owner, atDesks}: Visit, {trusted, isJson}: InboxOptions): void {
	const isStyled = process.stdout.isTTY;
	const sorted = requests.toSorted((a, b) => deadlineOf(a) - deadlineOf(b));
	if (isJson) printJson(sorted.map(request => toJson(request, trusted)));
	else for (const request of sorted) print(asText([headline(request, trusted, {isStyled}), ...gistLines(request)]));
	const [first] = sorted;
	if (!first) note(`No decision waits for ${owner}. If callers know you by another name, give it with --owner.`);
	else if (isStyled && !isJson) note(`\nTo read one and decide: agent-console approve ${idOf(first)}`);
	for (const [address, {size}] of atDesks)
		note(`The desk ${safeLine(address)} has ${count(size, 'request')} waiting. To answer, run: agent-console host`);
}

/** Prints it, or on a terminal returns it for the pager, which opens once we have left the bus. */
function show(request: InboxRequest, {trusted, isJson}: InboxOptions): string | undefined {
	if (isJson) printJson(toJson(request, trusted, {hasContents: true}));
	else if (process.stdout.isTTY) return asText(terminalRows(request, trusted, process.stdout.columns).rows);
	else print(asText(plainLines(request, trusted)));
	return undefined;
}

/** What `sh` exits with for a command that it cannot find or run. */
const notRun = [126, 127];

/** Shows text in `$PAGER`, or else `less`, as git does. False if there was no such program. */
async function page(text: string): Promise<boolean> {
	const command = process.env.PAGER ?? 'less';
	if (command.trim() === '') return false;
	const env = {LESS: 'FRX', ...process.env};
	const pager = spawn(command, {shell: true, stdio: ['pipe', 'inherit', 'inherit'], env});
	// Ctrl+C is the pager's to handle, and it may quit before it has read everything.
	const ignore = (): void => {};
	process.on('SIGINT', ignore);
	pager.stdin.on('error', ignore).end(text);
	const [code] = await once(pager, 'close').finally(() => process.off('SIGINT', ignore));
	return !notRun.includes(code);
}

export async function runInbox(options: InboxOptions): Promise<number> {
	const {id, host, trusted} = options;
	trusted.load();
	const text = await withConnection(options.connect, nc =>
		visit(nc, host, visitOptions(options), async found =>
			id === undefined ? void list(found, options) : show(onlyRequest(found, id), options),
		),
	);
	if (text !== undefined && !(await page(text))) print(text);
	return 0;
}
