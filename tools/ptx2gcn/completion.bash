# Bash completion for ptx2gcn. Commands, options and targets come from the program itself.

_ptx2gcn_words() {
    local program=$1 previous=$2 command=${COMP_WORDS[1]}
    local commands
    commands=$("$program" --help | sed -n '/^commands:/,/^$/s/^  \([a-z]*\) .*/\1/p')
    grep -qxF -- "$command" <<<"$commands" || command=

    if [[ $previous == -t || $previous == --targets ]]; then
        echo all native
        "$program" targets | grep -o '^gfx[^ ]*'
    elif [[ $previous == --emit ]]; then
        echo fatbin hsaco asm llvm
    elif [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then
        "$program" ${command:+"$command"} --help | grep -oE -- '--[a-z][a-z-]+' | sort -u
    elif ((COMP_CWORD == 1)); then
        echo "$commands"
    elif [[ $command == store ]] && ((COMP_CWORD == 2)); then
        echo show verify prune export import merge
    fi
}

_ptx2gcn() {
    local word=$2 previous=$3 listed=
    # Bash splits --emit=asm into three words.
    [[ $previous != = ]] || previous=${COMP_WORDS[COMP_CWORD - 2]}
    [[ $word != = ]] || word=
    [[ $word != *,* ]] || listed=${word%,*},

    if [[ ${COMP_WORDS[1]} == run && $previous == -- ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$word")
        return
    fi
    mapfile -t COMPREPLY < <(
        compgen -P "$listed" -W "$(_ptx2gcn_words "$1" "$previous")" -- "${word##*,}"
        ((COMP_CWORD > 1)) || compgen -f -- "$word"
    )
}

complete -o default -o filenames -F _ptx2gcn ptx2gcn
