#compdef ansdb
# Completion of ansdb for zsh. Save it as _ansdb in a folder of $fpath, or load it
# after compinit with: eval "$(ansdb completion zsh)"
_ansdb() {
	local -a lines candidates
	lines=("${(@f)$(${(Q)words[1]/#\~\//$HOME/} __complete "${(@Q)words[2,CURRENT-1]}" "$PREFIX" 2>/dev/null)}")
	[[ $PREFIX == --*=* ]] && compset -P 1 '*='
	case $lines[1] in
	files) _files ;;
	folders) _files -/ ;;
	words)
		candidates=(${${lines[2,-1]%$'\t'}/$'\t'/:})
		_describe ansdb candidates
		;;
	esac
}
if [[ $funcstack[1] == _ansdb ]]; then
	_ansdb "$@"
else
	compdef _ansdb ansdb
fi
