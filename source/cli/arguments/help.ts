import {connectionHelp} from './connection-flags.js';

const targets = `A target is an address (agent/owner/name), a prompt subject, or a filter that
matches exactly one address.`;

const filters = 'A filter keeps the addresses that contain each of its words, in any case.';

const hostOptions = `Host mode
  --owner <token>           the owner in your address (default: your user name)
  --name <token>            the name in your address (default: this machine's)
  --description <text>      what callers see about you
  --min-sender-trust <min>  any (default), or signed to refuse unsigned senders
  --allow <user NKEY>       accept only this verified key (repeatable)
  --heartbeat <s>           seconds between heartbeats
  --answer-within <s>       fail a request unanswered this long (default 3600)`;

const exitCodes = `Exit codes
  0  complete
  1  the agent answered with an error, or not with the --expect text
  2  bad usage, file or setting; an ambiguous target; a request refused locally
  3  the server or the agent cannot be reached
  4  incomplete: stalled, a disconnect mid-stream, or an unanswered question`;

const plainExitCodes = (success: string): string => `Exit codes
  0  ${success}
  2  bad usage, file or setting
  3  the server cannot be reached, or denies a permission`;

const overview = `A terminal console for AI agents on NATS.

Usage
  agent-console [target]                 open the console
  agent-console host [target]            open it, and take prompts as a person
  agent-console demo                     try it on a private server
  agent-console list [filter]            list the agents
  agent-console watch [filter]           follow agents as they come and go
  agent-console prompt <target> [text]   send a prompt and print the reply
  agent-console whoami                   show the connection and its identity

${targets}

Options
  --no-history              keep no conversations or drafts on disk
  -h, --help                this page, or a command's own
  -v, --version             print the version

${hostOptions}

${connectionHelp}

Examples
  agent-console demo
  agent-console --context prod claude-code/alice/api
  agent-console prompt human/alice/laptop "Deploy?" --expect yes && ./deploy

${exitCodes}`;

const host = `Open the console with host mode on. You appear as human/<owner>/<name>, and
prompts sent there wait in your inbox.

Usage
  agent-console host [target]

Options
  --no-history              keep no conversations or drafts on disk

${hostOptions}

Variables, for flags that are left out
  SYNADIA_HUMAN_OWNER, else SYNADIA_OWNER, else NATS_AGENT_OWNER
  SYNADIA_HUMAN_NAME, else SYNADIA_NAME, else NATS_AGENT_NAME
  NATS_MIN_SENDER_TRUST

${connectionHelp}

Examples
  agent-console host
  agent-console host --name oncall --nkey alice.nk --min-sender-trust signed

Exit codes
  0  you quit
  2  bad usage, file or setting, or no terminal`;

const demo = `Open the console on a private server with a few scripted agents. It uses none of
your contexts or history, and leaves nothing behind.

Usage
  agent-console demo

Exit codes
  0  you quit
  2  bad usage, or no terminal`;

const list = `List every agent instance that answers discovery.

Usage
  agent-console list [filter]

${filters}

Options
  --json                    an array with one object per instance

${connectionHelp}

Examples
  agent-console list "cc alice"
  agent-console list --json | jq -r '.[].address'

${plainExitCodes('listed, even if there was nobody')}`;

const watch = `Print a line whenever an instance turns online, late, offline or unknown. It
runs until interrupted, and reconnects for as long as it takes.

Usage
  agent-console watch [filter]

${filters}

Options
  --json                    one object per line

${connectionHelp}

Examples
  agent-console watch human/
  agent-console watch --json | jq 'select(.event == "offline")'

${plainExitCodes('interrupted, or the reader closed the pipe')}`;

const prompt = `Send a prompt. The reply's text goes to stdout, and everything else to stderr.

Usage
  agent-console prompt <target> [text]

${targets} Without text, the prompt is read from stdin.
If the agent asks a question, you answer on the terminal. With no terminal and
no --answer, the question is printed and the exit code is 4.

Options
  --attach <file>           send a file (repeatable)
  --save-to <folder>        save the files that the agent sends
  --answer <text>           answer every question with this text
  --expect <text>           exit 0 only if the whole reply is this text,
                            ignoring case and outer spaces
  --idle-timeout <s>        give up after this much silence (default 60)
  --json                    one event per line

${connectionHelp}

Examples
  agent-console prompt cc/alice/api "Summarise this" --attach notes.md
  git diff | agent-console prompt reviewer > review.md
  agent-console prompt human/alice/laptop "Deploy?" --expect yes && ./deploy

${exitCodes}`;

const whoami = `Show the server, TLS and your agent ID, and whether prompts are signed. If they
are not, say why and what would mend it.

Usage
  agent-console whoami

Options
  --json                    one object

${connectionHelp}

Examples
  agent-console whoami --context prod
  agent-console whoami --nkey alice.nk --sender-identity signed

Exit codes
  0  connected
  2  bad usage, file or setting; --sender-identity signed cannot be met
  3  the server cannot be reached, or refuses the login`;

export const help = {'': overview, host, demo, list, watch, prompt, whoami};
