import {expect, test} from 'vitest';
import {chooseEndpoint} from '../../demos/lib/endpoint.js';

const custom = {LLM_BASE_URL: 'https://models.example/v1/', LLM_MODEL: 'm'};
const keys = {OPENROUTER_API_KEY: 'router-secret', LLM_API_KEY: 'custom-secret'};

test.each([
	[{}, 'http://127.0.0.1:11434/v1', undefined],
	[{LLM_API_KEY: 'custom-secret'}, 'http://127.0.0.1:11434/v1', undefined],
	[{...keys, ...custom, LLM_PRESET: 'ollama'}, 'http://127.0.0.1:11434/v1', undefined],
	[keys, 'https://openrouter.ai/api/v1', 'router-secret'],
	[{...keys, ...custom, LLM_PRESET: 'openrouter'}, 'https://openrouter.ai/api/v1', 'router-secret'],
	[{...keys, ...custom}, 'https://models.example/v1', 'custom-secret'],
	[{...custom, OPENROUTER_API_KEY: 'router-secret'}, 'https://models.example/v1', undefined],
])('each key stays with its own host: %j', (env, baseUrl, key) => {
	expect(chooseEndpoint(env)).toEqual({baseUrl, key, model: expect.any(String)});
});

test.each([
	[{LLM_PRESET: 'constructor'}, 'LLM_PRESET'],
	[{LLM_PRESET: 'openrouter', LLM_API_KEY: 'secret'}, 'OPENROUTER_API_KEY'],
	[{...custom, LLM_MODEL: ''}, 'LLM_MODEL'],
	[{...custom, LLM_BASE_URL: 'https://me:secret@models.example'}, 'LLM_BASE_URL'],
	[{...custom, LLM_BASE_URL: 'models.example:80'}, 'LLM_BASE_URL'],
	[{...custom, LLM_API_KEY: 'a\nsecret'}, 'API key'],
])('a bad setting is named, and no secret is: %j', (env, named) => {
	expect(() => chooseEndpoint(env)).toThrow(named);
	expect(() => chooseEndpoint(env)).not.toThrow('secret');
});
