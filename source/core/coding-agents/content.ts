import {isUtf8} from 'node:buffer';
import path from 'node:path';
import {pathToFileURL} from 'node:url';
import type {ContentBlock, PromptCapabilities} from '@agentclientprotocol/sdk';
import type {Attachment} from '../../library/protocol/envelope.js';
import {saveFile} from '../files/save.js';
import type {Prompt} from '../programs/service.js';

/** The images that every model's API takes. */
const imageTypes: Readonly<Record<string, string>> = {
	'.png': 'image/png',
	'.jpg': 'image/jpeg',
	'.jpeg': 'image/jpeg',
	'.gif': 'image/gif',
	'.webp': 'image/webp',
};

/**
 * Agents take a prompt that starts with / or $ as a command of their own, and obey it without asking: to log out, to
 * install an extension, or even to run any shell command. So only /compact, and a command that
 * came in its own field, reach them as one.
 */
export const isCommand = (text: string): boolean => text.trim() === '/compact';

const wordsMark = 'The user writes:\n';

export const asWords = (text: string): string => (/^\s*[/$!]/.test(text) ? wordsMark + text : text);

/** A prompt as the person wrote it, from how the agent replays it. */
export const withoutOurWords = (text: string): string =>
	text.startsWith(wordsMark) ? text.slice(wordsMark.length) : text;

export const textBlock = (text: string): ContentBlock => ({type: 'text', text});

/** What an agent takes in a prompt. With `embedsImages`, an image goes as an embedded file. */
type Takes = PromptCapabilities & {readonly embedsImages?: boolean};

function blockOf({filename, content}: Attachment, takes: Takes, folder: string): ContentBlock {
	const bytes = Buffer.from(content.buffer, content.byteOffset, content.length);
	const file = saveFile(folder, filename, bytes);
	const uri = pathToFileURL(file).href;
	const mimeType = imageTypes[path.extname(file).toLowerCase()];
	if (mimeType && takes.image) {
		const data = bytes.toString('base64');
		return takes.embedsImages
			? {type: 'resource', resource: {uri, mimeType, blob: data}}
			: {type: 'image', mimeType, data};
	}

	if (takes.embeddedContext && isUtf8(bytes) && !bytes.includes(0)) {
		return {type: 'resource', resource: {uri, mimeType: 'text/plain', text: bytes.toString()}};
	}

	return {type: 'resource_link', uri, name: path.basename(file), size: bytes.length};
}

/** A prompt as ACP content. Each attachment is saved in `folder()`, and is linked if the agent cannot take it whole. */
export const contentOf = (
	{text, attachments, aside}: Pick<Prompt, 'text' | 'attachments' | 'aside'>,
	takes: Takes,
	folder: () => string,
): ContentBlock[] => [
	textBlock(text),
	...attachments.map(file => blockOf(file, takes, folder())),
	...(aside ? [textBlock(aside)] : []),
];

/** Part of an agent's message, as part of a reply. */
export function replyPartOf(block: ContentBlock): string | Attachment {
	if (block.type === 'text') return block.text;
	if (block.type === 'resource_link') return `[${block.name}](${block.uri})`;
	if (block.type !== 'resource') {
		return {filename: `${block.type}.${block.mimeType.split('/').at(-1)}`, content: Buffer.from(block.data, 'base64')};
	}

	const {resource} = block;
	const content = 'text' in resource ? Buffer.from(resource.text) : Buffer.from(resource.blob, 'base64');
	return {filename: path.posix.basename(resource.uri) || 'resource', content};
}
