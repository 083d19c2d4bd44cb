/* Threads that race on a counter and a hash, so that the output depends on exactly where each is preempted. */
#include <pthread.h>
#include <stdio.h>

enum { kThreads = 3, kRounds = 400000 };

static volatile unsigned long hash;
static long locked;

static void* race(void* identity) {
  /* rr finds a preemption by stopping at one address again and again, so a long body keeps replay quick. */
#pragma GCC unroll 100
  for (long round = 0; round < kRounds; round++) {
    hash = hash * 31 + (unsigned long)identity;
    if (hash % 16 == 0) __atomic_add_fetch(&locked, 1, __ATOMIC_SEQ_CST);
  }
  return NULL;
}

int main(void) {
  pthread_t threads[kThreads];
  for (long i = 0; i < kThreads; i++) pthread_create(&threads[i], NULL, race, (void*)(i + 1));
  for (int i = 0; i < kThreads; i++) pthread_join(threads[i], NULL);
  printf("hash %lx\n", hash);
  return 0;
}
