// Each script only ever reads candidates as lines, and quotes them, since an address is written by whoever runs an agent.
// Exit code 1 from the program asks the shell to complete a file's name.

export const scripts = {
	bash: `_agent_console() {
	local found line
	COMPREPLY=()
	if found=$(agent-console completion bash -- "\${COMP_LINE:0:COMP_POINT}" "$2" 2>/dev/null </dev/null); then
		[[ $found ]] && while IFS= read -r line; do
			printf -v line %q "$line"
			COMPREPLY+=("\${line//\\\\,/,}")
		done <<<"$found"
	else
		compopt -o filenames 2>/dev/null
		while IFS= read -r line; do COMPREPLY+=("$line"); done < <(compgen -f -- "$2")
	fi
}
complete -F _agent_console agent-console
`,
	zsh: `_agent_console() {
	local found
	if found=$(agent-console completion zsh -- "\${(@Q)words[1,CURRENT]}" 2>/dev/null </dev/null); then
		[[ -n $found ]] && compadd -- "\${(@f)found}"
	else
		compset -P 1 '[-a-z]##='
		_files
	fi
}
compdef _agent_console agent-console
`,
	fish: `function __agent_console
	set -l typed (commandline -ct | string unescape)
	agent-console completion fish -- (commandline -opc) "$typed" 2>/dev/null </dev/null
	or __fish_complete_path (commandline -ct)
end
complete -c agent-console -f -a '(__agent_console)'
`,
};
