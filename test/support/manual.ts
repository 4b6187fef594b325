import {readFileSync} from 'node:fs';

/** The code blocks of a page under `docs/`, so that a test can run them as printed. */
export function codeBlocksOf(page: string, languages = 'sh|yaml'): string[] {
	const text = readFileSync(new URL(`../../docs/${page}`, import.meta.url), 'utf8');
	return [...text.matchAll(new RegExp(`^\`\`\`(?:${languages})\n(.*?)^\`\`\``, 'gms'))].map(([, code]) => code);
}
