#compdef exitlint
# Zsh completion for exitlint. Commands, options and rules come from the program itself.

local tool=${~words[1]} command= option=${words[CURRENT - 1]}
local -a choices
(( CURRENT > 2 )) && command=${words[2]}
if [[ $PREFIX == --*=* ]]; then
    option=${PREFIX%%=*}
    compset -P 1 '*='
fi

# The words after -- are a command line of their own.
local dashes=${words[(i)--]}
if [[ $command == confirm ]] && (( dashes < CURRENT )); then
    shift $dashes words
    (( CURRENT -= dashes ))
    _normal
    return
fi

_exitlint_rules() {
    choices=(${(f)"$($tool explain | sed 's/^\([^ ]*\) *[a-z]* */\1:/')"})
    _describe rule choices
}

case $option in
--format) compadd $($tool $command --help 2>/dev/null | sed -n '/^ *--format NAME/{s///; s/(default)\|,\| or / /g; p}') ;;
--min-level) compadd note warning error ;;
--fail-level) compadd note warning error off ;;
--color) compadd auto always never ;;
--changed-since) compadd -- ${(f)"$(git for-each-ref --format='%(refname:short)' 2>/dev/null)"} ;;
--finding)
    compadd -- ${(f)"$($tool report --min-level note --unproven 2>/dev/null |
        sed -n 's/.*fingerprint:\? \([0-9a-f]\{20\}\)$/\1/p')"}
    ;;
--rule)
    compset -P '*,'
    compset -P -
    compadd all
    _exitlint_rules
    ;;
-p | --build-dir) _files -/ ;;
hook) compadd install uninstall run ;;
explain)
    compadd verdicts
    _exitlint_rules
    ;;
*)
    if [[ $PREFIX == -* ]]; then
        choices=(${(f)"$($tool $command --help 2>/dev/null |
            sed -n 's/^  \(-., \|    \)\(--[a-z-]*\)\( [A-Z][^ ]*\)\? */\2:/p')"})
        _describe option choices
    elif [[ -z $command || $command == help ]]; then
        choices=(${(f)"$($tool --help | sed -n '/^Commands:/,/^$/s/^  \([a-z]*\)  */\1:/p')"})
        _describe command choices
    else
        _files
    fi
    ;;
esac
