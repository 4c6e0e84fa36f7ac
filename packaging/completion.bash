# shellcheck shell=bash
# Completion of `sim` for bash. Commands, flags and examples are asked of the program, so none can be stale.

_sim_offer() { mapfile -t COMPREPLY < <(compgen -W "$1" -- "${COMP_WORDS[COMP_CWORD]}"); }

_sim() {
    local sim=$1 word=$2 previous=$3 commands command=run
    commands=$("$sim" --help | awk 'tolower($0) == "subcommands:" { on = 1; next } !NF { on = 0 } on && /^  [a-z]/ { print $1 }')
    if ((COMP_CWORD > 1)) && grep -qxFe "${COMP_WORDS[1]}" <<<"$commands"; then command=${COMP_WORDS[1]}; fi

    if [[ $word == -* ]]; then
        _sim_offer "$("$sim" "$command" --help | sed -nE 's/^ +(-[a-z], *)?(--[a-z-]+).*/\2/p')"
    elif ((COMP_CWORD == 1)); then
        _sim_offer "$commands"
        compopt -o filenames 2>/dev/null
        mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -d -- "$word"; compgen -f -X '!*.json' -- "$word")
    elif [[ $previous == init ]]; then
        _sim_offer "$("$sim" init | awk '{ print $1 }')"
    elif [[ $previous == --formats ]]; then
        _sim_offer "obj csv npy vtu vti none"
    elif [[ $previous == --executor ]]; then
        _sim_offer "local slurm"
    fi
}

complete -o default -F _sim sim
