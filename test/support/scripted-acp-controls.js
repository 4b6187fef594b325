// With the quirk `hasControls`, the scripted agent also has options, commands, steering, forms and a list of sessions.
import fs from 'node:fs';

const select = (id, category, currentValue, values) => ({
	...{id, category, currentValue, type: 'select', name: `The ${id}`},
	options: values.map(value => ({value, name: value.toUpperCase()})),
});

export function withControls({methods, actions, session, request}) {
	const {update, say} = actions;
	const base = {...methods};
	const folder = process.env.HOME;
	const commands = ['compact', 'ship', 'new', '$tidy'].map(name => ({name, description: `Does ${name}`}));
	let onSteer;
	session.values = {llm: 'small', thinking: 'low', fast: 'off'};

	/** Only the large model has an effort. */
	const configOptions = () => [
		select('llm', 'model', session.values.llm, ['small', 'large']),
		...(session.values.llm === 'large'
			? [select('thinking', 'thought_level', session.values.thinking, ['low', 'high'])]
			: []),
		select('fast', 'speed', session.values.fast, ['off', 'on']),
	];

	/** A file `hold-commands` in the home folder delays the list for as long as it is there. */
	function listCommands() {
		if (fs.existsSync(`${folder}/hold-commands`)) setTimeout(listCommands, 20);
		else update('available_commands_update', {availableCommands: commands});
	}

	function opened(offer) {
		setImmediate(listCommands);
		return {...offer, configOptions: configOptions()};
	}

	function listed(file) {
		const {title} = JSON.parse(fs.readFileSync(`${folder}/${file}`, 'utf8'));
		return {sessionId: file.slice(8, -5), cwd: process.cwd(), title, updatedAt: fs.statSync(`${folder}/${file}`).mtime};
	}

	Object.assign(actions, {
		steered: () => new Promise(resolve => (onSteer = resolve)),
		form: (message, properties, required) =>
			request('elicitation/create', {mode: 'form', message, requestedSchema: {type: 'object', properties, required}}),
	});
	Object.assign(methods, {
		initialize: () => ({
			...base.initialize(),
			agentCapabilities: {loadSession: true, sessionCapabilities: {list: {}}},
			_meta: {steering: {supported: true}},
		}),
		'session/new': params => opened(base['session/new'](params)),
		'session/load'(params) {
			const offer = base['session/resume'](params);
			if (session.memory.isHeld) throw actions.rpcError(-32600, 'This session is in use by another client');
			for (const [prompt, reply] of session.memory.said ?? []) {
				update('user_message_chunk', {content: {type: 'text', text: prompt}});
				say(reply);
			}

			return opened(offer);
		},
		'session/list': () => ({
			sessions: fs
				.readdirSync(folder)
				.filter(file => file.startsWith('session-'))
				.map(listed),
		}),
		'session/set_config_option'({configId, value}) {
			session.values[configId] = value;
			return {configOptions: configOptions()};
		},
		'_session/steering'({prompt: [{text}]}) {
			const outcome = onSteer ? 'injected' : 'promptRequired';
			onSteer?.(text);
			onSteer = undefined;
			return {outcome};
		},
		'session/prompt'(params) {
			const [{text}] = params.prompt;
			if (!/^[/$]/.test(text)) return base['session/prompt'](params);
			say(`Ran ${text}`);
			return {stopReason: 'end_turn'};
		},
	});
}
