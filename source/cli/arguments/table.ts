import {audit} from './commands/audit.js';
import {cancel} from './commands/cancel.js';
import {completion} from './commands/completion.js';
import {confirm} from './commands/confirm.js';
import {bare} from './commands/console.js';
import {approve, reject} from './commands/decide.js';
import {demo} from './commands/demo.js';
import {health} from './commands/health.js';
import {hook} from './commands/hook.js';
import {host} from './commands/host.js';
import {inbox} from './commands/inbox.js';
import {keep} from './commands/keep.js';
import {keygen} from './commands/keygen.js';
import {list} from './commands/list.js';
import {mcp} from './commands/mcp.js';
import {prompt} from './commands/prompt.js';
import {ps} from './commands/ps.js';
import {resume} from './commands/resume.js';
import {run} from './commands/run.js';
import {serve} from './commands/serve.js';
import {startServer} from './commands/start-server.js';
import {trust} from './commands/trust.js';
import {verify} from './commands/verify.js';
import {watch} from './commands/watch.js';
import {whoami} from './commands/whoami.js';

/** Every command, under the task that it serves. The help, the completion and the manual's reference all come from here. */
export const tasks = {
	Start: [run, demo, bare],
	'Work with agents': [prompt, resume, keep, serve, mcp],
	'Ask for approval, and give it': [confirm, hook, host, inbox, approve, reject, verify, audit],
	'Watch the fleet': [list, ps, cancel, watch, health],
	'Set up': [keygen, trust, startServer, whoami, completion],
};

/** The bare command comes first, as it is the one for a line that names none. */
export const commands = [
	bare,
	...Object.values(tasks)
		.flat()
		.filter(command => command !== bare),
] as const;
