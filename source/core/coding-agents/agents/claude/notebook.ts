import {isObject, type JsonObject, parseObject} from '../../../../library/protocol/json.js';
import {type Edit, textOfFile} from '../../edits.js';

/** What a call of `NotebookEdit` does to its cell. Missing if that cell cannot be read. */
export function notebookEdit(input: JsonObject, folder: string): Edit | undefined {
	const {notebook_path: path, cell_id: id, new_source: source, edit_mode: mode = 'replace'} = input;
	if (typeof path !== 'string') return undefined;
	const after = mode === 'delete' ? '' : source;
	if (typeof after !== 'string') return undefined;
	const asLines = (text: string): string => text && `${text}\n`;
	if (mode === 'insert') return {path, before: '', after: asLines(after), scope: 'embedded'};
	const cells = [parseObject(textOfFile(path, folder) ?? '')?.cells].flat().filter(isObject);
	// A cell with no ID of its own goes by its index.
	const cell = cells.find(each => each.id === id) ?? cells[Number(/^cell-(\d+)$/.exec(`${id}`)?.[1])];
	return cell && {path, before: asLines([cell.source].flat().join('')), after: asLines(after), scope: 'embedded'};
}
