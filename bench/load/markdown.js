/** A word that only this line of a reply holds. No style splits it, so it can be found in a frame's bytes. */
export const markOf = line => `mark${line}x`;

// Each line carries its number, or a cache of rendered text would hit far more often than it does in real use.
const section = [
	mark => `## Findings for ${mark}`,
	() => '',
	mark => `The **retry loop** in ${mark} gives up too early, because \`deadline\` is read before the lock is held.`,
	mark => `A caller that waits on ${mark} sees a *timeout*, although the work finishes a moment later and is kept.`,
	mark => `The [design note](https://example.com/${mark}) asks for the opposite order.`,
	() => '',
	mark => `- Read the deadline of ${mark} after taking the lock`,
	mark => `- Give \`${mark}\` a **bounded** queue, so that a slow reader cannot exhaust memory`,
	mark => `  - and count what ${mark} drops`,
	mark => `- Log the attempt number beside ${mark}`,
	() => '',
	() => '```js',
	mark => `async function ${mark}(job, {attempts = 3} = {}) {`,
	mark => `  const lock = await acquire('${mark}', job.id);`,
	mark => `  if (Date.now() > job.deadline) throw new Error('${mark} is late');`,
	mark => `  return run(job, attempts).finally(() => lock.release()); // ${mark}`,
	mark => `} // ${mark}`,
	() => '```',
	() => '',
	mark => `| case in ${mark} | before | after |`,
	() => '|---|---|---|',
	mark => `| ${mark} under load | 412 ms | 38 ms |`,
	mark => `| ${mark} at rest | 9 ms | 8 ms |`,
	() => '',
	mark => `> That settles ${mark}.`,
];

/** Counts from 1. Every 25th line ends a section, and shows its mark. */
export const markdownLine = line => `${section[(line - 1) % section.length](markOf(line))}\n`;
