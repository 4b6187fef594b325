import {ReviewDocument} from '../../../console/review/document.js';
import {titleFacts} from '../../../console/review/title.js';
import {senderLabel} from '../../../console/transcript/captions.js';
import {contentsOf, furtherFields, linesOf} from '../../../core/inbox/contents.js';
import type {InboxRequest} from '../../../core/inbox/request.js';
import {safeLine} from '../../../core/text/safe.js';
import {dotted} from '../../../core/text/words.js';
import type {TrustedKeys} from '../../../core/trust/trusted-keys.js';
import {shortId} from '../../../library/approvals/request.js';
import {sha256} from '../../../library/identity/reply-digest.js';
import {describeSize} from '../../../library/protocol/sizes.js';
import {plain, style} from '../../../tui/text/style.js';
import {wrap} from '../../../tui/text/wrap.js';

export const idOf = ({digest = ''}: InboxRequest): string => shortId(digest);

/** A request's first line: its short ID, who asks, and the facts that the console shows in its title. */
export function headline(request: InboxRequest, trusted: TrustedKeys, {isStyled = false} = {}): string {
	const asker = style.bold(`${senderLabel(request.from, trusted)} asks`);
	const line = `${style.yellow(idOf(request))}  ${dotted(asker, titleFacts(request, trusted.latest)[0])}`;
	return isStyled ? line : plain(line);
}

/** The start of the text, and the names of the files. */
export function gistLines({envelope: {prompt, attachments}}: InboxRequest): string[] {
	const files = attachments.map(({filename, content}) => `${safeLine(filename, 60)} (${describeSize(content.length)})`);
	return [`  ┃ ${safeLine(prompt, 300)}`, ...(files.length > 0 ? [`  ▤ ${safeLine(files.join(', '), 300)}`] : [])];
}

export const plainLines = (request: InboxRequest, trusted: TrustedKeys): string[] => [
	headline(request, trusted),
	...linesOf(contentsOf(request.envelope)),
];

/** Coloured, and wrapped here, since a row that the terminal wrapped would start without the bar that marks it as the sender's. */
export function terminalRows(request: InboxRequest, trusted: TrustedKeys, columns: number) {
	const {blocks, unreadable} = new ReviewDocument(contentsOf(request.envelope));
	const width = columns || 80;
	const rows = [
		...wrap(headline(request, trusted, {isStyled: true}), width),
		...blocks.flatMap(block => block.rows(width)),
	];
	return {rows, binaryFiles: unreadable.length};
}

export function toJson(request: InboxRequest, trusted: TrustedKeys, {hasContents = false} = {}) {
	const {digest, senderKey, envelope, deciders} = request;
	return {
		id: digest,
		from: trusted.nameOrKey(senderKey),
		text: envelope.prompt,
		files: envelope.attachments.map(({filename, content, extras}) => ({
			filename,
			size: content.length,
			sha256: sha256(content),
			fields: extras,
			content: hasContents ? Buffer.from(content).toString('base64') : undefined,
		})),
		terms: deciders.terms ?? null,
		fields: furtherFields(envelope),
		approvedBy: deciders.names(trusted.latest).approvedBy,
	};
}
