# Completion of ansdb for bash. Load it with: eval "$(ansdb completion bash)"
_ansdb() {
	local reply sort word rest
	COMPREPLY=()
	reply=$("${1/#\~\//$HOME/}" __complete "${COMP_WORDS[@]:1:COMP_CWORD-1}" "$2" 2>/dev/null) || return
	{
		read -r sort
		while read -r word rest; do COMPREPLY+=("$word"); done
	} <<<"$reply"
	# Bash 3 has no compopt, and offers files whenever there are no words.
	case $sort in
	folders) compopt +o default -o dirnames 2>/dev/null ;;
	words) compopt +o default 2>/dev/null ;;
	esac
	return 0
}
complete -o default -F _ansdb ansdb
