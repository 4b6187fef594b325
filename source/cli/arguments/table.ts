import {bare} from './commands/console.js';
import {demo} from './commands/demo.js';
import {host} from './commands/host.js';
import {list} from './commands/list.js';
import {prompt} from './commands/prompt.js';
import {watch} from './commands/watch.js';
import {whoami} from './commands/whoami.js';

/** In the order of the overview, with the bare command first. */
export const commands = [bare, host, demo, list, watch, prompt, whoami] as const;
