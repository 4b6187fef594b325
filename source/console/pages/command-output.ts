import type {ShellCommand} from '../../core/programs/shell-command.js';
import {safe} from '../../core/text/safe.js';
import {type Block, textBlocks} from '../../tui/text/block.js';
import {style} from '../../tui/text/style.js';
import {fenced} from '../transcript/part.js';
import {toolOutput} from '../transcript/tool-text.js';

const cutNote = '(Only the end of the output is kept.)';

const outputOf = ({output, isCut}: ShellCommand): string =>
	(isCut ? `${cutNote}\n` : '') + toolOutput(output).last.trimEnd();

/** The blocks of its page. They are built again only when it has printed more, so that a scroll position holds. */
export function commandOutput(command: ShellCommand): () => Block[] {
	let built: {readonly output: string; readonly blocks: Block[]} | undefined;
	return () => {
		const {output, ending = 'running…'} = command;
		if (built?.output !== output) built = {output, blocks: textBlocks(outputOf(command))};
		const hasFailed = command.isOver && ending !== 'exit 0';
		return [...built.blocks, ...textBlocks(safe(ending), {paint: hasFailed ? style.red : style.dim})];
	};
}

/** The same, as the start of a prompt. */
export const commandReport = (command: ShellCommand): string =>
	`I ran this (${command.ending}):\n${fenced(`$ ${safe(command.line)}\n${outputOf(command)}`)}\n`;
