# Bash completion for harness. The program itself says what may come next.
# shellcheck shell=bash

# Sets REPLY to the word $1 as the program would get it: without its quotes and backslashes.
_harness_unquote() {
  local index letter quote=''
  REPLY=''
  for ((index = 0; index < ${#1}; ++index)); do
    letter=${1:index:1}
    if [[ $letter == "$quote" ]]; then
      quote=''
    elif [[ -z $quote && $letter == [\'\"] ]]; then
      quote=$letter
    elif [[ $letter == \\ && $quote != \' ]]; then
      REPLY+=${1:++index:1}
    else
      REPLY+=$letter
    fi
  done
}

# Sets `words` to the line up to the cursor, and `starts` to where each is in COMP_WORDS. Bash has
# split those at = and : as well as at spaces.
_harness_read_line() {
  local line=${COMP_LINE:0:COMP_POINT} index piece blanks
  for ((index = 0; index <= COMP_CWORD; ++index)); do
    blanks=${line%%[![:space:]]*}
    line=${line:${#blanks}}
    piece=${line:0:${#COMP_WORDS[index]}}
    line=${line:${#piece}}
    if ((index == 0)) || [[ -n $blanks ]]; then
      words+=("$piece")
      starts+=("$index")
    else
      words[-1]+=$piece
    fi
  done
  for index in "${!words[@]}"; do
    _harness_unquote "${words[index]}"
    words[index]=$REPLY
  done
}

_harness() {
  local -a words=() starts=() lines=()
  local REPLY kind number line
  _harness_read_line
  mapfile -t lines < <("${words[0]/#\~\//$HOME/}" __complete "${words[@]:1}" 2>/dev/null)
  read -r kind number <<<"${lines[0]-}"

  # Bash replaces only what follows the last = or : of the word.
  _harness_unquote "$2"
  local word=${words[-1]} replaced=$REPLY
  COMPREPLY=()
  case $kind in
    words)
      for line in "${lines[@]:1}"; do
        line=${word:0:number}${line%%$'\t'*}
        COMPREPLY+=("${line:${#word}-${#replaced}}")
      done
      if [[ ${COMPREPLY[*]} == *= ]]; then compopt -o nospace; fi
      ;;
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    programs)
      compopt -o default
      if [[ -n $replaced && $replaced != */* ]]; then
        compopt -o filenames
        mapfile -t COMPREPLY < <(compgen -c -f -- "$replaced")
      fi
      ;;
    command)
      # The bash-completion package knows other programs' arguments.
      if declare -F _comp_command_offset >/dev/null; then
        _comp_command_offset "${starts[number + 1]}"
      elif declare -F _command_offset >/dev/null; then
        _command_offset "${starts[number + 1]}"
      else
        compopt -o default
      fi
      ;;
  esac
  return 0
}

complete -F _harness harness
