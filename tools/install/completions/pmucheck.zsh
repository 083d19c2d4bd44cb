#compdef pmucheck

local uses='_sequence compadd - counting sampling rr rdpmc ref_cycles tsx timing all none'
local require="--require=[uses that must be met]:use:$uses"
local microarch='--microarch=[treat the CPU as this one]:name: '
local -a help=('(- *)'{-h,--help}'[print help]')
local -a output=('*'{-o+,--output=}'[write a file, atomically]:file:_files')
local -a report=(
  $output $require
  '--format=[output format]:format:(text json junit tap markdown line prometheus nfd html)'
  '(-v --verbose)'{-v,--verbose}'[add the figures of every probe]'
  '--anonymous[leave out the name of the host]'
)
local -a commands=(
  'list:list the uses and the probes'
  'explain:explain a cause and its remedy'
  'identify:name the CPU of this host, or of a dump'
  'show:render a stored report'
  'diff:compare two reports'
  'fleet:summarise the reports of many hosts'
  'tsx:monitor transactional memory'
)

local command=pmucheck
if ((CURRENT > 2)) && [[ $words[2] != -* ]]; then
  command=$words[2]
  shift words
  ((CURRENT--))
fi

case $command in
  list | explain) _arguments $help '--format=[output format]:format:(text json markdown)' ;;
  identify) _arguments $help $microarch '--format=[output format]:format:(text json)' ':dump:_files' ;;
  show) _arguments $help $report ':report:_files' ;;
  diff) _arguments $help $output '--format=[output format]:format:(text json)' ':before:_files' ':after:_files' ;;
  fleet) _arguments $help $output $require '--format=[output format]:format:(text json csv html)' '*:report:_files' ;;
  tsx)
    _arguments -S $help '*'{-e+,--event=}'[count this event instead]:event: ' '--csv=-[write CSV]::file:_files' \
      '(-F --force)'{-F,--force}'[count even if the events fail their check]' '--list[describe the events]' \
      '*:program:_command_names -e'
    ;;
  *)
    ((CURRENT == 2)) && [[ $PREFIX != -* ]] && _describe command commands && return
    _arguments $help $report $microarch '(- *)--version[print the version]' \
      "--only=[run just the probes of these uses]:use:$uses" '*--probe=[run just these probes]:probe: ' \
      '--cpus=[test just these CPUs]:list: ' '--baseline=[fail on a regression against this report]:report:_files' \
      '--soak=[hunt rare faults for this long]:duration: '
    ;;
esac
