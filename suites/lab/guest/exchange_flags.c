/* Succeeds if cmpxchg16b leaves the flags sound. On stock QEMU 7.2 an operand of the last addition ends up
 * in them, which now and then kills a guest kernel that has several CPUs. */
#include <stdint.h>
#include <stdio.h>

int main(void) {
  const uint64_t reserved_flags = 0x7f000000;
  static _Alignas(16) uint64_t pair[2];
  uint64_t flags = 0;
  /* popf ends a translated block with the flags in their plain form, which the addition then replaces. */
  __asm__ volatile("pushf; popf; add %2, %0; cmpxchg16b %1; pushf; pop %0"
                   : "+&r"(flags), "+m"(pair)
                   : "r"(reserved_flags)
                   : "rax", "rbx", "rcx", "rdx", "cc");
  printf("flags %#lx\n", flags);
  return (flags & reserved_flags) != 0;
}
