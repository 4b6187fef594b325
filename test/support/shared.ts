import {existsSync} from 'node:fs';
import path from 'node:path';

/** Reference material that is kept beside the checkout, not in it. */
export const sharedPath = (relative: string): string => path.resolve(import.meta.dirname, '../../../shared', relative);

export const hasShared = existsSync(sharedPath('protocol.md'));
