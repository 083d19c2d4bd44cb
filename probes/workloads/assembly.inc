/* What the two architectures' workloads share. */
        .macro workload name
        .text
        .p2align 6
        .globl \name
        .type \name, %function
\name:
        .endm

        .bss
        .p2align 3
        .globl spin_limit, spin_signals
        .hidden spin_limit, spin_signals
spin_limit:
        .zero 8
spin_signals:
        .zero 8

        .section .note.GNU-stack, "", %progbits
