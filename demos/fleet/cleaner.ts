import {reportToolResult, reportToolUse} from '../lib/activity.js';
import {isYes} from '../lib/answers.js';
import {type Script, scriptedService, typeOut} from './script.js';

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
		if (!isYes(answer.prompt)) return typeOut(context, stream, 'That was not a yes, so I ran nothing.');

		await reportToolUse(stream, 'delete', 'Bash', {command});
		await context.pause(500, stream.signal);
		await reportToolResult(stream, 'delete', 'pretended to remove 3 folders');
		await typeOut(context, stream, 'You allowed it, so I pretended to run it. No file was touched.');
	});
	await service.start();
};
