// ACP offers a mode or a model either as a config option or in an older field of its own. Here they are all alike.
import type {LoadSessionResponse, SessionConfigOption} from '@agentclientprotocol/sdk';
import type {AgentOption, OptionValue} from '../../../library/protocol/controls.js';

/** An option as the agent offers it, with the request that sets it. */
export type Offered = AgentOption & {
	readonly method: string;
	paramsFor(value: string): object;
};

type Described = {readonly name: string; readonly description?: string | null};

/** What opening a session gives. `models` has left the specification, and agents still use it. */
export type Offer = LoadSessionResponse & {
	readonly models?: {readonly currentModelId: string; readonly availableModels?: (Described & {modelId: string})[]};
};

export const configMethod = 'session/set_config_option';

const idsByCategory: Readonly<Record<string, string>> = {mode: 'mode', model: 'model', thought_level: 'effort'};

const choiceOf = (value: string, {name, description}: Described): OptionValue => ({
	value,
	name,
	description: description ?? undefined,
});

/** The first option of each well-known category takes our ID for it. */
export function offeredIn(options: readonly SessionConfigOption[] | null | undefined): Offered[] {
	const selects = options?.filter(option => option.type === 'select') ?? [];
	return selects.map(option => {
		const isFirst = selects.find(({category}) => category === option.category) === option;
		const values = option.options.flatMap(each => ('group' in each ? each.options : each));
		return {
			id: (isFirst && idsByCategory[option.category ?? '']) || option.id,
			name: option.name,
			current: option.currentValue,
			values: values.map(each => choiceOf(each.value, each)),
			method: configMethod,
			paramsFor: value => ({configId: option.id, value}),
		};
	});
}

/** Where an ID comes twice, the later one is the one to use. */
export function* offeredBy({modes, models, configOptions}: Offer): Generator<Offered> {
	if (modes) {
		const values = modes.availableModes.map(each => choiceOf(each.id, each));
		const paramsFor = (modeId: string): object => ({modeId});
		yield {id: 'mode', name: 'Mode', current: modes.currentModeId, values, method: 'session/set_mode', paramsFor};
	}

	if (models?.availableModels) {
		const values = models.availableModels.map(each => choiceOf(each.modelId, each));
		const paramsFor = (modelId: string): object => ({modelId});
		yield {id: 'model', name: 'Model', current: models.currentModelId, values, method: 'session/set_model', paramsFor};
	}

	yield* offeredIn(configOptions);
}
