import {findContext} from '../../library/connection/context.js';
import type {Login} from '../../library/connection/login.js';
import {asInCode, type ConnectOptions, type Env} from '../../library/connection/options.js';
import {maskSeeds} from '../text/secrets.js';

/** The variables with which we log in and sign, and those that we set for each request. */
const ours =
	/^(?:NATS_.*|AGENT_CONSOLE_SIGNING_KEY|AGENT_(?:SENDER|SENDER_NAME|ATTACHMENTS|OUTPUT|CONVERSATION|THREAD_ID|ROOT_ID))$/;

const texts = (values: readonly unknown[]): string[] =>
	values.filter(value => typeof value === 'string').filter(Boolean);

/** Whether the secret is the whole text, or a word in it, as in a command line. */
const hasWord = (text: string, secret: string): boolean => {
	const spaced = (each: string): string => ` ${each.replace(/[\s"'=]+/g, ' ').trim()} `;
	return spaced(text).includes(spaced(secret));
};

/** Our variables, less each that holds a secret of ours or is named as holding one, whether or not that is in use. */
export function withoutSecrets(env: Env, options: ConnectOptions, login?: Login): Env {
	const context = findContext(options, env, asInCode)?.layer ?? {};
	const inVariables = Object.entries(env).flatMap(([name, value]) => (ours.test(name) ? [value] : []));
	const settings = texts([...Object.values(options), ...Object.values(context), ...inVariables]);
	const named = settings.map(setting => /^env:\/\/(.*)$/is.exec(setting)?.[1]);

	// As after `--password "$PASSWORD"`, a secret may also sit in a variable that nothing names.
	const {pass, auth_token, jwt} = login?.answer(undefined) ?? {};
	const secrets = texts([
		...[pass, auth_token, jwt, env.NATS_PASSWORD, env.NATS_TOKEN],
		...[options, context].flatMap(({password, token}) => [password, token]),
		...texts([options.server, env.NATS_URL, context.server]).filter(url => url.includes('@')),
	]);
	const holdsSecret = (value: string): boolean =>
		maskSeeds(value) !== value ||
		secrets.some(secret => hasWord(value, secret) || value.includes(`${encodeURIComponent(secret)}@`));
	return Object.fromEntries(
		Object.entries(env).filter(
			([name, value = '']) => !ours.test(name) && !named.includes(name) && !holdsSecret(value),
		),
	);
}
