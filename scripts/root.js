import {readFileSync} from 'node:fs';
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '..');

/** The package.json in a folder, given from the checkout's root. */
export const manifestOf = folder => JSON.parse(readFileSync(path.resolve(root, folder, 'package.json'), 'utf8'));
