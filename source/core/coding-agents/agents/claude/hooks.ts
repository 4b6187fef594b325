import type {AgentHooks} from '../../../hooks/agent-hooks.js';
import {fieldsOf, type HookEvent} from '../../../hooks/event.js';
import type {Edit} from '../../edits.js';
import {processOf, signsOfAnswer} from './dialog.js';
import {localFileOf, obstacleTo, projectFilesOf, userFileOf} from './hooks-off.js';

const tools = `Agent AskUserQuestion Bash CronCreate CronDelete CronList Edit EnterPlanMode EnterWorktree ExitPlanMode
ExitWorktree Glob Grep ListAgents ListMcpResourcesTool LSP Monitor MultiEdit NotebookEdit PowerShell Read
ReadMcpResourceTool ReportFindings ScheduleWakeup SendMessage Skill Task TaskCreate TaskGet TaskList TaskOutput TaskStop
TaskUpdate TodoWrite ToolSearch WebFetch WebSearch Workflow Write`.split(/\s/);

const editingTools = ['Edit', 'Write', 'MultiEdit', 'NotebookEdit'];

function editOf({tool, input}: HookEvent): Edit | undefined {
	const {file_path: file, content, old_string: before, new_string: after, replace_all} = fieldsOf(input);
	if (typeof file !== 'string') return undefined;
	if (tool === 'Write' && typeof content === 'string') return {path: file, after: content};
	if (tool !== 'Edit' || typeof before !== 'string' || typeof after !== 'string') return undefined;
	return {path: file, before, after, isEverywhere: replace_all === true, takesLineBreak: true};
}

export const hooks: AgentHooks = {
	tools,
	alikeTools: [['Bash', 'Monitor', 'PowerShell'], editingTools],
	editingTools,
	interactiveTools: ['AskUserQuestion', 'ExitPlanMode'],
	nameList: /^[\w|, -]+$/,
	readsLookarounds: true,
	userFile: userFileOf,
	projectFile: localFileOf,
	projectFiles: projectFilesOf,
	obstacleTo,
	projectOf: ({folder}, {env}) => env.CLAUDE_PROJECT_DIR || folder,
	changesOf(event) {
		const edit = editOf(event);
		return edit && {edits: [edit]};
	},
	processOf,
	signsOfAnswer,
};
