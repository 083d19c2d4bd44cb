# shellcheck shell=bash

_pmucheck() {
  local word=$2 previous=$3 command=${COMP_WORDS[1]} options formats choices prefix=''
  local uses='counting sampling rr rdpmc ref_cycles tsx timing all none'
  local report_formats='text json junit tap markdown line prometheus nfd html'
  ((COMP_CWORD > 1)) || command=''
  # Bash splits --format=json into three words.
  [[ $previous == = ]] && previous=${COMP_WORDS[COMP_CWORD - 2]}

  case $command in
    list | explain) options='--format' formats='text json markdown' ;;
    identify) options='--format --microarch' formats='text json' ;;
    show) options='--require --format --output --verbose --anonymous' formats=$report_formats ;;
    diff) options='--format --output' formats='text json' ;;
    fleet) options='--require --format --output' formats='text json csv html' ;;
    tsx) options='--event --csv --force --list' ;;
    *)
      options='--version --format --output --verbose --anonymous --require --only --probe --cpus'
      options+=' --microarch --baseline --soak' formats=$report_formats
      ;;
  esac

  if [[ $previous == --format ]]; then
    choices=$formats
  elif [[ $previous == --require || $previous == --only ]]; then
    choices=$uses prefix=${word%"${word##*,}"} word=${word##*,}
  elif [[ $word == -* ]]; then
    choices="--help $options"
  elif ((COMP_CWORD == 1)); then
    choices='list explain identify show diff fleet tsx'
  fi
  # With no choices, bash offers file names.
  mapfile -t COMPREPLY < <(compgen -P "$prefix" -W "$choices" -- "$word")
}

complete -o default -F _pmucheck pmucheck
