/* workloads.h states what each of these does and counts. */
#include "probes/workloads/assembly.inc"

/* Each taken branch skips a trap, because some cores treat a jump to the next instruction specially. */
workload branch_mix
1:      test %rdi, %rdi
        jz 9f
        jnz 2f
        ud2
2:      jmp 3f
        ud2
3:      jmp 4f
        ud2
4:      dec %rdi
        jnz 1b
9:      ret

workload count_down
1:      dec %rdi
        jnz 1b
        ret

/* A floating-point tally paces the loop at two to four cycles a branch. rr's skid allowances come from
   ordinary code, and a loop that took a branch every cycle would overrun them on a sound CPU. */
workload spin
        mov $1, %eax
        cvtsi2sd %eax, %xmm1
        xorps %xmm0, %xmm0
1:      addsd %xmm1, %xmm0
        ucomisd (%rdi), %xmm0
        jb 1b
        cvttsd2si %xmm0, %rax
        ret
        .globl spin_end
spin_end:

workload stop_spin
        movq $0, spin_limit(%rip)
        incq spin_signals(%rip)
        ret

        .macro system_call offset
        mov \offset(%r9), %rax
        mov \offset+8(%r9), %rdi
        mov \offset+16(%r9), %rsi
        mov \offset+24(%r9), %rdx
        syscall
        .endm

workload system_call_pairs
        mov %rdi, %r8
        mov %rsi, %r9
        mov %rdx, %r10
1:      system_call 0
        system_call 32
        movb $1, (%r10)
        dec %r8
        jnz 1b
        ret

workload locked_adds
1:      lock addq $1, (%rsi)
        dec %rdi
        jnz 1b
        ret

workload miss_everything
        dec %rdx
1:      mov %rdi, %rcx
        and %rdx, %rcx
        shl $12, %rcx
        clflush (%rsi,%rcx)
        mfence
        mov (%rsi,%rcx), %r8
        mov %r8, 8(%rsi,%rcx)
        imul $1103515245, %eax, %eax
        add $12345, %eax
        js 2f
        nop
2:      dec %rdi
        jnz 1b
        ret

workload dependent_chain
1:      .rept 8
        imul %rax, %rax
        .endr
        dec %rdi
        jnz 1b
        ret

workload cpuid_pairs
        push %rbx
1:      xor %eax, %eax
        cpuid
        xor %eax, %eax
        jnz 9f
        cpuid
        nop
        dec %rdi
        jnz 1b
9:      pop %rbx
        ret

/* The work inside gives in_tx events something to count. */
        .macro transactions ending:vararg
        xor %edx, %edx
1:      xbegin 2f
        .rept 32
        imul %rcx, %rcx
        .endr
        \ending
        xend
        inc %rdx
2:      dec %rdi
        jnz 1b
        mov %rdx, %rax
        ret
        .endm

workload committing_transactions
        transactions nop

workload aborting_transactions
        transactions xabort $0x42

workload elided_locks
        xor %eax, %eax
1:      xacquire lock incl (%rsi)
        xtest
        jz 2f
        inc %rax
2:      xrelease lock decl (%rsi)
        dec %rdi
        jnz 1b
        ret
