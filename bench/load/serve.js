/** Answers the harness's calls, and ends with the harness, however that ends. */
export function serve(commands) {
	const answer = message => process.connected && process.send(message, () => {});
	process.on('disconnect', () => process.exit());
	process.on('message', async ({id, command, argument}) => {
		try {
			answer({id, result: await commands[command](argument)});
		} catch (error) {
			answer({id, error: `${command}: ${error.message}`});
		}
	});
}
