import fs from 'node:fs';
import {Confirmation, type News} from '../../core/approvals/confirmation.js';
import {describeDecision, toReceiptFile} from '../../core/approvals/evidence.js';
import {Quorum} from '../../core/approvals/quorum.js';
import type {BusConnection} from '../../core/bus/bus.js';
import {type FileToSend, inspectFile} from '../../core/files/attachments.js';
import {explaining} from '../../core/files/problem.js';
import {safeLine} from '../../core/text/safe.js';
import {stopwatch} from '../../core/text/time.js';
import {dotted} from '../../core/text/words.js';
import type {TrustedKeys} from '../../core/trust/trusted-keys.js';
import type {ScriptOptions} from '../script/connection.js';
import {decisionLine} from '../script/decisions.js';
import {withFleet} from '../script/fleet.js';
import {onInterrupt} from '../script/interrupts.js';
import {note, print, printJson, showStatus} from '../script/output.js';

export type ConfirmOptions = ScriptOptions & {
	readonly text: string;
	readonly from: readonly string[];
	readonly need?: number;
	readonly trusted: TrustedKeys;
	readonly withinMs: number;
	readonly attach: readonly string[];
	readonly receipt?: string;
};

const exitCodes = {approved: 0, rejected: 1, undecided: 4};
/** In a log, where a line cannot be redrawn. */
const reminderSeconds = 60;

function describeNews(news: News, trusted: TrustedKeys): string {
	if (news.type === 'decided') return decisionLine(news.evidence, trusted);
	return news.type === 'asked' ? `Asked ${safeLine(news.address)}` : safeLine(`${news.address}: ${news.text}`, 600);
}

async function ask(
	connection: BusConnection,
	quorum: Quorum,
	files: readonly FileToSend[],
	options: ConfirmOptions,
): Promise<Confirmation> {
	const deadline = performance.now() + options.withinMs;
	const status = (): string =>
		dotted(
			`Waiting for ${quorum.who(undefined).join(', ')}`,
			`${quorum.who('approve').length} of ${quorum.need} approved`,
			`${stopwatch(deadline - performance.now() + 999)} left`,
		);
	const tell = (text?: string): void => {
		showStatus('');
		if (text) note(text);
		if (quorum.result === 'undecided') showStatus(status());
	};

	const onNews = (news: News): void => {
		tell(describeNews(news, options.trusted));
		if (news.type === 'decided' && quorum.result === 'undecided' && !process.stderr.isTTY) note(status());
	};

	tell(process.stderr.isTTY ? undefined : status());
	const confirmation = new Confirmation(connection, {...options, files, quorum, onNews});
	let seconds = 0;
	const timer = setInterval(
		() => tell(++seconds % reminderSeconds === 0 && !process.stderr.isTTY ? status() : undefined),
		1000,
	);
	const heedSignals = onInterrupt(() => confirmation.withdraw('the caller was interrupted'));
	await confirmation.ended.finally(() => {
		clearInterval(timer);
		heedSignals();
		showStatus('');
	});
	return confirmation;
}

/** Emptying it first shows that it can be written, and leaves no earlier approval to be taken for this one. */
function openReceiptFile(file: string): (confirmation?: Confirmation) => void {
	explaining('write', file, () => fs.writeFileSync(file, ''));
	return confirmation =>
		explaining('write', file, () => {
			if (confirmation?.evidence.length)
				fs.writeFileSync(file, toReceiptFile(confirmation.question.payload, confirmation.evidence));
			else if (fs.lstatSync(file).isFile()) fs.rmSync(file);
		});
}

export async function runConfirm(options: ConfirmOptions): Promise<number> {
	const {trusted} = options;
	const quorum = new Quorum(options.from, options.need, trusted.load());
	const files = options.attach.map(inspectFile);
	const save = options.receipt === undefined ? undefined : openReceiptFile(options.receipt);
	let confirmation: Confirmation | undefined;
	try {
		confirmation = await withFleet(options, connection => ask(connection, quorum, files, options));
	} finally {
		save?.(confirmation);
	}

	const {result: decision, need} = quorum;
	const decisions = confirmation.evidence.map(each => describeDecision(each, trusted.nameOf(each.receipt.claims.by)));
	if (options.isJson) printJson({decision, need, decisions, undecided: quorum.who(undefined)});
	else print(`${quorum.summary}\n`);
	return exitCodes[decision];
}
