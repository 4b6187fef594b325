import {audit} from './commands/audit.js';
import {confirm} from './commands/confirm.js';
import {bare} from './commands/console.js';
import {demo} from './commands/demo.js';
import {health} from './commands/health.js';
import {host} from './commands/host.js';
import {keep} from './commands/keep.js';
import {keygen} from './commands/keygen.js';
import {list} from './commands/list.js';
import {mcp} from './commands/mcp.js';
import {prompt} from './commands/prompt.js';
import {resume} from './commands/resume.js';
import {serve} from './commands/serve.js';
import {trust} from './commands/trust.js';
import {verify} from './commands/verify.js';
import {watch} from './commands/watch.js';
import {whoami} from './commands/whoami.js';

/** In the order of the overview, with the bare command first. */
export const commands = [
	bare,
	host,
	demo,
	list,
	watch,
	health,
	prompt,
	resume,
	keep,
	serve,
	mcp,
	confirm,
	verify,
	audit,
	keygen,
	trust,
	whoami,
] as const;
