# True if the command on the line is one of the arguments; "run" stands for no command.
function __pmucheck_in
    set -l command (commandline -opc)[2]
    string match -qr -- '^[a-z]' "$command"; or set command run
    contains -- $command $argv
end

function __pmucheck_uses
    printf '%s\n' counting sampling rr rdpmc ref_cycles tsx timing all none
end

set -l first 'test (count (commandline -opc)) -eq 1'
complete -c pmucheck -n $first -f -a list -d 'List the uses and the probes'
complete -c pmucheck -n $first -f -a explain -d 'Explain a cause and its remedy'
complete -c pmucheck -n $first -f -a identify -d 'Name the CPU of this host, or of a dump'
complete -c pmucheck -n $first -f -a show -d 'Render a stored report'
complete -c pmucheck -n $first -f -a diff -d 'Compare two reports'
complete -c pmucheck -n $first -f -a fleet -d 'Summarise the reports of many hosts'
complete -c pmucheck -n $first -f -a tsx -d 'Monitor transactional memory'

complete -c pmucheck -s h -l help -d 'Print help'
complete -c pmucheck -n '__pmucheck_in run show' -l format -x -a 'text json junit tap markdown line prometheus nfd html'
complete -c pmucheck -n '__pmucheck_in list explain' -l format -x -a 'text json markdown'
complete -c pmucheck -n '__pmucheck_in identify diff' -l format -x -a 'text json'
complete -c pmucheck -n '__pmucheck_in fleet' -l format -x -a 'text json csv html'
complete -c pmucheck -n '__pmucheck_in run show diff fleet' -s o -l output -r -d 'Write a file, atomically'
complete -c pmucheck -n '__pmucheck_in run show' -s v -l verbose -d 'Add the figures of every probe'
complete -c pmucheck -n '__pmucheck_in run show' -l anonymous -d 'Leave out the name of the host'
complete -c pmucheck -n '__pmucheck_in run show fleet' -l require -x -a '(__fish_complete_list , __pmucheck_uses)' -d 'Uses that must be met'
complete -c pmucheck -n '__pmucheck_in run identify' -l microarch -x -d 'Treat the CPU as this one'

complete -c pmucheck -n '__pmucheck_in run' -l version -d 'Print the version'
complete -c pmucheck -n '__pmucheck_in run' -l only -x -a '(__fish_complete_list , __pmucheck_uses)' -d 'Run just the probes of these uses'
complete -c pmucheck -n '__pmucheck_in run' -l probe -x -d 'Run just these probes'
complete -c pmucheck -n '__pmucheck_in run' -l cpus -x -d 'Test just these CPUs'
complete -c pmucheck -n '__pmucheck_in run' -l baseline -r -d 'Fail on a regression against this report'
complete -c pmucheck -n '__pmucheck_in run' -l soak -x -d 'Hunt rare faults for this long'

complete -c pmucheck -n '__pmucheck_in tsx' -s e -l event -x -d 'Count this event instead'
complete -c pmucheck -n '__pmucheck_in tsx' -l csv -d 'Write CSV'
complete -c pmucheck -n '__pmucheck_in tsx' -s F -l force -d 'Count even if the events fail their check'
complete -c pmucheck -n '__pmucheck_in tsx' -l list -d 'Describe the events'
