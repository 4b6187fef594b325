// Changes one value of a JSON text, and leaves every other character as it was.
import {applyEdits, findNodeAtLocation, format, type JSONPath, modify, type Node, parseTree} from 'jsonc-parser';

const endOf = ({offset, length}: Node): number => offset + length;

/** Makes whatever is missing on the way to the value. An index of -1 adds to a list. */
export function withValue(text: string, path: JSONPath, value: unknown): string {
	const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
	const layout = {insertSpaces: !indent.includes('\t'), tabSize: indent.length};
	// Given a layout, `modify` would apply it to the whole of the lines that it touches.
	return modify(text, path, value, {}).reduce((before, edit) => {
		const after = applyEdits(before, [edit]);
		// A list or an object that was empty also needs a line for its closing bracket.
		const length = edit.content.length + (/[{[]/.test(before.charAt(edit.offset - 1)) ? 2 : 1);
		return applyEdits(after, format(after, {offset: edit.offset - 1, length}, layout));
	}, text);
}

/** `modify` can remove values too, but damages a list whose bracket follows its last item directly. */
export function withoutValue(text: string, path: JSONPath): string {
	const found = findNodeAtLocation(parseTree(text) as Node, path) as Node;
	const item = found.parent?.type === 'property' ? found.parent : found;
	const parent = item.parent as Node;
	const siblings = parent.children ?? [];
	const [previous, next] = [-1, 1].map(step => siblings[siblings.indexOf(item) + step]);
	if (previous) return text.slice(0, endOf(previous)) + text.slice(endOf(item));
	return next
		? text.slice(0, item.offset) + text.slice(next.offset)
		: text.slice(0, parent.offset + 1) + text.slice(endOf(parent) - 1);
}
