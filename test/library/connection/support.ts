import {mkdirSync, writeFileSync} from 'node:fs';
import path from 'node:path';
import {inspect} from 'node:util';
import {expect} from 'vitest';
import type {ConnectOptions} from '../../../source/library/connection/options.js';
import {resolveSettings} from '../../../source/library/connection/settings.js';
import {temporaryFolder} from '../../support/cleanup.js';

/** A home folder whose selected context is `prod`. */
export function homeWith(context: object | string) {
	const home = temporaryFolder();
	const folder = path.join(home, '.config/nats');
	mkdirSync(path.join(folder, 'context'), {recursive: true});
	writeFileSync(path.join(folder, 'context.txt'), 'prod\r\n');
	writeFileSync(
		path.join(folder, 'context/prod.json'),
		typeof context === 'string' ? context : JSON.stringify(context),
	);
	return home;
}

export const resolve = (context: object | string, options: ConnectOptions = {}) =>
	resolveSettings({...options, env: {HOME: homeWith(context), ...options.env}});
export const sent = (...args: Parameters<typeof resolve>) => resolve(...args).login.answer('nonce');
export const prod = {url: 'nats://prod.test', user: 'alice', password: 'hunter2'};

export function refusal(...args: Parameters<typeof resolve>): string {
	try {
		resolve(...args);
	} catch (error) {
		expect(error).toMatchObject({kind: 'invalid'});
		return inspect(error);
	}

	throw new Error('The settings were accepted');
}
