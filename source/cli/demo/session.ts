import {randomBytes} from 'node:crypto';
import {count} from '../../core/text/words.js';
import {type AgentService, type Connection, RequestRejectedError} from '../../library/index.js';
import {type ScriptContext, scriptedService, typeOut} from './script.js';

type Fields = Readonly<Record<string, unknown>>;

const maxLifetimeSeconds = 86_400;

function demand(isMet: boolean, message: string): asserts isMet {
	if (!isMet) throw new RequestRejectedError(400, message);
}

const isText = (value: unknown): value is string => typeof value === 'string' && value !== '' && value.length <= 1024;

function readSettings(request: Fields) {
	const {cwd, session_id = `sess-${randomBytes(4).toString('hex')}`, model = 'none', max_lifetime_s = 1800} = request;
	demand(isText(cwd), 'cwd is required; any text will do, since nothing runs there');
	demand(isText(session_id) && /^[a-z\d_-]{1,63}$/.test(session_id), 'session_id takes a-z, 0-9, - and _');
	demand(isText(model), 'model must be text');
	const seconds = typeof max_lifetime_s === 'number' && Number.isInteger(max_lifetime_s) ? max_lifetime_s : -1;
	demand(seconds >= 0 && seconds <= maxLifetimeSeconds, `max_lifetime_s must be from 0 to ${maxLifetimeSeconds}`);
	return {session_id, cwd, model, max_lifetime_s: seconds};
}

/** A controller's child: an agent of its own, on the controller's connection. */
export class DemoSession {
	readonly settings: ReturnType<typeof readSettings>;
	readonly service: AgentService;
	readonly #createdAt = new Date();
	#lastActivity = this.#createdAt;
	#activeCount = 0;

	constructor(context: ScriptContext, nc: Connection, request: Fields) {
		this.settings = readSettings(request);
		const {session_id, cwd, model, max_lifetime_s} = this.settings;
		this.service = scriptedService(context, {
			nc,
			agent: 'controller',
			name: session_id,
			session: session_id,
			description: 'A session that the controller spawned. Prompt it, then stop it from the controller.',
			extraMetadata: {role: 'session', cwd, model, max_lifetime_s: String(max_lifetime_s)},
		}).onPrompt(async ({prompt}, stream) => {
			this.#lastActivity = new Date();
			this.#activeCount++;
			const text = `I am the scripted session \`${session_id}\`. Your prompt had ${count([...prompt].length, 'character')}.`;
			await typeOut(context, stream, text).finally(() => this.#activeCount--);
		});
	}

	describe(): Fields {
		const subject = (verb: string): string => `agents.${verb}.${this.service.address.replaceAll('/', '.')}`;
		return {
			...this.settings,
			subject: subject('prompt'),
			heartbeat_subject: subject('hb'),
			status_subject: subject('status'),
			created_at: this.#createdAt,
		};
	}

	activity(): Fields {
		const ageSeconds = (Date.now() - this.#createdAt.getTime()) / 1000;
		return {
			remaining_lifetime_s: Math.max(0, Math.ceil(this.settings.max_lifetime_s - ageSeconds)),
			active_request: this.#activeCount > 0,
			queued_requests: 0,
			last_activity: this.#lastActivity,
		};
	}
}
