/** Quoted for any shell, since Codex runs hooks in the user's own. Inside fish's single quotes, `\\` and `\'` are escapes. */
export const shellWord = (word: string): string =>
	/^[\w@+/][\w@+=:,./-]*$|^--[\w-]+$/.test(word) ? word : `'${word.replace(/'|\\(?=['\\]|$)/g, "'\\$&'")}'`;
