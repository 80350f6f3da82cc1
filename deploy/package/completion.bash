# shellcheck shell=bash
# Completes hmp's commands, flags, settings and tasks, from its own help. Anything else is a file.
_hmp() {
  local hmp=$1 word=$2 previous=$3 command=${COMP_WORDS[1]} choices=''
  if ((COMP_CWORD == 1)); then
    choices=$("$hmp" --help | awk '/^  [a-z]/ { print $1 }')
  elif [[ $word == -* ]]; then
    choices=$("$hmp" "$command" --help 2>/dev/null | grep -oP '^ +(-., )?\K--[a-z-]+')
  elif [[ $previous == --preset ]]; then
    choices='fast efficient cluster paper'
  elif [[ $previous != [-=]* && $command =~ ^(train|learner|resume)$ ]]; then
    ((COMP_CWORD == 2)) || choices=$("$hmp" train --help | grep -oP '^  \K[a-z0-9_]+=')
    [[ $command == resume ]] || choices+=" $(_hmp_tasks "$hmp")"
  elif [[ $previous == --task || $previous != -* && $command =~ ^(check|fetch)$ ]]; then
    choices=$(_hmp_tasks "$hmp")
  fi
  mapfile -t COMPREPLY < <(compgen -W "$choices" -- "$word")
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null || true
}
_hmp_tasks() { "$1" tasks --json | grep -oP '"name": "\K[^"]+'; }
complete -o default -F _hmp hmp
