const open = [];

async function close(cleanups) {
	while (cleanups.length > 0) await cleanups.pop()();
}

/** Runs `work(defer)`, and then whatever it deferred, last first. */
export async function scoped(work) {
	const cleanups = [];
	open.push(cleanups);
	try {
		return await work(cleanup => {
			cleanups.push(cleanup);
		});
	} finally {
		await close(cleanups);
		open.splice(open.indexOf(cleanups), 1);
	}
}

/** For an interrupted run. */
export async function closeEverything() {
	for (const cleanups of open.toReversed()) await close(cleanups);
}
