# Bash completion for exitlint. Commands, options and rules come from the program itself.

_exitlint_words() {
    local tool=$1 command=$2 previous=$3 current=$4
    case $previous in
    --format) "$tool" "$command" --help | sed -n '/^ *--format NAME/{s///; s/(default)\|,\| or / /g; p}' ;;
    --min-level) echo note warning error ;;
    --fail-level) echo note warning error off ;;
    --color) echo auto always never ;;
    --changed-since) git for-each-ref --format='%(refname:short)' ;;
    --finding) "$tool" report --min-level note --unproven | sed -n 's/.*fingerprint:\? \([0-9a-f]\{20\}\)$/\1/p' ;;
    --rule)
        local chosen=${current%"${current##*,}"}
        [[ ${current##*,} != -* ]] || chosen+=-
        { echo all && "$tool" explain; } | awk -v chosen="$chosen" '{ print chosen $1 }'
        ;;
    *)
        if [[ $current == -* ]]; then
            "$tool" ${command:+"$command"} --help | sed -n 's/^  \(-., \|    \)\(--[a-z-]*\).*/\2/p'
        elif [[ -z $command || $command == help ]]; then
            "$tool" --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\) .*/\1/p'
        elif [[ $command == explain ]]; then
            { "$tool" explain && echo verdicts; } | awk '{ print $1 }'
        elif [[ $previous == hook ]]; then
            echo install uninstall run
        fi
        ;;
    esac
}

_exitlint() {
    local current=${COMP_WORDS[COMP_CWORD]} previous=${COMP_WORDS[COMP_CWORD - 1]} command=
    ((COMP_CWORD < 2)) || command=${COMP_WORDS[1]}
    # Bash makes three words of --format=json.
    if [[ $current == = ]]; then
        current=
    elif [[ $previous == = ]]; then
        previous=${COMP_WORDS[COMP_CWORD - 2]}
    fi
    if [[ $command == confirm && " ${COMP_WORDS[*]:0:COMP_CWORD}" == *" --" ]]; then
        mapfile -t COMPREPLY < <(compgen -c -- "$current")
        return
    elif [[ $command == confirm && "${COMP_WORDS[*]:0:COMP_CWORD}" == *" -- "* ]]; then
        COMPREPLY=()
        return
    fi
    local words
    words=$(_exitlint_words "${1/#\~/$HOME}" "$command" "$previous" "$current" 2>/dev/null)
    mapfile -t COMPREPLY < <(compgen -W "$words" -- "$current")
}

complete -o default -F _exitlint exitlint
