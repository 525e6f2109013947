# Bash completion for pxcmp. Commands and options come from its --help.
# shellcheck shell=bash

_pxcmp() {
  local program=$1 current=$2 previous=$3 commands word command=() choices=''
  commands=$("$program" --help | sed -n '/^Commands/,/^$/s/^  \([a-z]*\) .*/\1/p')
  for word in "${COMP_WORDS[@]:1:COMP_CWORD-1}"; do
    [[ $word == -- ]] && return
    if ((${#command[@]} == 0)) && grep -qxFe "$word" <<<"$commands"; then command=("$word"); fi
  done

  local help
  help=$("$program" "${command[@]}" --help)
  if [[ $previous == --device ]]; then
    choices='auto cpu cuda'
  elif [[ $previous == --[a-z]* ]]; then
    # The help shows an option with fixed values as "--reader auto|opencv".
    choices=$(grep -oE -e "^  (-.,)?${previous//[^a-z-]/} [a-z]+(\|[a-z]+)+" <<<"$help" |
      sed 's/.* //; s/|/ /g')
  fi
  if [[ -z $choices && $current == -* ]]; then
    choices=$(grep -oE '^  (-.,)?--[a-z-]+' <<<"$help" | grep -oE -e '--.*')
  elif [[ -z $choices ]] && ((COMP_CWORD == 1)); then
    choices=$commands
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$current")
  if ((COMP_CWORD == 1)) && [[ $current != -* ]]; then
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "$current")
  fi
}

complete -o default -o filenames -F _pxcmp pxcmp
