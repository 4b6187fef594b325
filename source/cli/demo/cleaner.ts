import {decisionIn} from '../../core/text/decision-words.js';
import {pretend, type Script, scriptedService, typeOut} from './script.js';

const command = 'rm -rf build/*_old*';

export const cleaner: Script = async context => {
	const service = scriptedService(context, {
		nc: await context.connect(),
		agent: 'cleaner',
		name: 'build',
		description: 'Send it anything, and it asks to run a command. Answer with Ctrl+O. It only pretends to run it.',
	});
	service.onPrompt(async (_envelope, stream) => {
		await typeOut(context, stream, 'I found three old builds, and need your permission to delete them.\n\n');
		const question = `Bash: ${command}\nThis is only pretend. Reply yes to allow it; anything else denies.`;
		const answer = await stream.ask(question).catch(() => undefined);
		if (!answer) return stream.send('No answer came, so I ran nothing.');
		if (decisionIn(answer.prompt) !== 'approve')
			return typeOut(context, stream, 'That was not a yes, so I ran nothing.');

		await pretend(context, stream, {name: 'Bash', input: {command}, output: 'pretended to remove 3 folders', ms: 500});
		await typeOut(context, stream, 'You allowed it, so I pretended to run it. No file was touched.');
	});
	await service.start();
};
