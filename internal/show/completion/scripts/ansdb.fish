# Completion of ansdb for fish. Save it as ~/.config/fish/completions/ansdb.fish
function __ansdb_complete
    set -l words (commandline -opc)
    set -l last (commandline -ct)
    set -l flag (string match -r -- '^--[^=]+=' "$last")
    set -l value (string replace -r -- '^--[^=]+=' '' "$last")
    set -l program (string replace -r -- '^~/' "$HOME/" $words[1])
    set -e words[1]
    set -l reply ($program __complete $words "$last" 2>/dev/null)
    switch "$reply[1]"
        case files
            set reply (__fish_complete_path "$value")
        case folders
            set reply (__fish_complete_directories "$value")
        case '*'
            set -e reply[1]
    end
    string join \n -- "$flag"$reply
end
complete -c ansdb -f -a '(__ansdb_complete)'
