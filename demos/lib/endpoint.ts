import {Failure} from 'agent-console';

type Env = Readonly<Record<string, string | undefined>>;

/** An OpenAI-compatible API. */
export type Endpoint = {readonly baseUrl: string; readonly model: string; readonly key?: string};

export const endpointHelp = `Environment
  LLM_PRESET                ollama, openrouter or custom (default: custom if LLM_BASE_URL is set,
                            else openrouter if OPENROUTER_API_KEY is, else ollama)
  LLM_MODEL                 the model; custom has no default
  OPENROUTER_API_KEY        the key for openrouter
  LLM_BASE_URL              the URL for custom, up to but without /chat/completions
  LLM_API_KEY               the key for custom, if it needs one`;

export const localEndpoint = (model = 'llama3.2', url = 'http://127.0.0.1:11434/v1'): Endpoint => ({
	baseUrl: checkUrl(url, '--url'),
	model,
});

// Each preset reads a key variable of its own, so no setting can send one host's key to another.
const presets = new Map<string, (env: Env) => Endpoint>([
	['ollama', env => localEndpoint(env.LLM_MODEL || undefined)],
	[
		'openrouter',
		env => ({
			baseUrl: 'https://openrouter.ai/api/v1',
			model: env.LLM_MODEL || 'openrouter/auto',
			key: checkKey(required(env, 'OPENROUTER_API_KEY')),
		}),
	],
	[
		'custom',
		env => ({
			baseUrl: checkUrl(required(env, 'LLM_BASE_URL'), 'LLM_BASE_URL'),
			model: required(env, 'LLM_MODEL'),
			key: env.LLM_API_KEY ? checkKey(env.LLM_API_KEY) : undefined,
		}),
	],
]);

function required(env: Env, name: string): string {
	const value = env[name];
	if (!value) throw new Failure('invalid', `Set ${name}. See --help.`);
	return value;
}

// fetch would refuse these too, but with the secret in its message.
function checkKey(key: string): string {
	if (/^[!-~]+$/.test(key.trim())) return key.trim();
	throw new Failure('invalid', 'The API key has a space or an unusual character in it. Copy it again.');
}

function checkUrl(text: string, source: string): string {
	const url = URL.canParse(text) ? new URL(text) : undefined;
	const isPlain = url && /^https?:$/.test(url.protocol) && !url.username && !url.password && !url.search;
	if (isPlain) return url.origin + url.pathname.replace(/\/+$/, '');
	throw new Failure('invalid', `${source} must be an http or https URL with no login or query.`);
}

export function chooseEndpoint(env: Env): Endpoint {
	const implied = (env.LLM_BASE_URL && 'custom') || (env.OPENROUTER_API_KEY && 'openrouter') || 'ollama';
	const preset = presets.get(env.LLM_PRESET || implied);
	if (!preset) throw new Failure('invalid', 'LLM_PRESET must be ollama, openrouter or custom.');
	return preset(env);
}
