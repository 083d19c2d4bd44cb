/* workloads.h states what each of these does and counts. */
#include "probes/workloads/assembly.inc"
        .arch armv8-a+lse

/* Each taken branch skips a trap, because some cores treat a jump to the next instruction specially. */
workload branch_mix
1:      cmp x0, #0
        b.eq 9f
        b.ne 2f
        brk #0
2:      b 3f
        brk #0
3:      b 4f
        brk #0
4:      subs x0, x0, #1
        b.ne 1b
9:      ret

workload count_down
1:      subs x0, x0, #1
        b.ne 1b
        ret

/* A floating-point tally paces the loop like ordinary code, as on x86. */
workload spin
        fmov d1, #1.0
        fmov d0, xzr
1:      fadd d0, d0, d1
        ldr d2, [x0]
        fcmp d0, d2
        b.lt 1b
        fcvtzs x0, d0
        ret
        .globl spin_end
spin_end:

workload stop_spin
        adrp x0, spin_limit
        add x0, x0, :lo12:spin_limit
        ldr x1, [x0, #8]
        add x1, x1, #1
        stp xzr, x1, [x0]
        ret

        .macro system_call offset
        ldp x8, x0, [x10, #\offset]
        ldp x1, x2, [x10, #\offset+16]
        svc #0
        .endm

workload system_call_pairs
        mov x9, x0
        mov x10, x1
        mov x11, x2
1:      system_call 0
        system_call 32
        strb w9, [x11]
        subs x9, x9, #1
        b.ne 1b
        ret

workload locked_adds
        mov x2, #1
1:      ldaddal x2, x3, [x1]
        subs x0, x0, #1
        b.ne 1b
        ret

workload exclusive_adds
1:      ldxr x2, [x1]
        add x2, x2, #1
        stxr w3, x2, [x1]
        cbnz w3, 1b
        subs x0, x0, #1
        b.ne 1b
        ret

workload miss_everything
        sub x2, x2, #1
        mov w5, #0x4e6d
        movk w5, #0x41c6, lsl #16
        mov w6, #12345
1:      and x3, x0, x2
        add x3, x1, x3, lsl #12
        dc civac, x3
        dsb ish
        ldr x4, [x3]
        str x4, [x3, #8]
        madd w7, w7, w5, w6
        tbnz w7, #31, 2f
        nop
2:      subs x0, x0, #1
        b.ne 1b
        ret

workload dependent_chain
1:      .rept 8
        mul x1, x1, x1
        .endr
        subs x0, x0, #1
        b.ne 1b
        ret
