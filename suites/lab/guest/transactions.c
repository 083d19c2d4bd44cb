/* transactions ROUNDS: runs RTM transactions in a thread on each allowed CPU, aborting every fourth.
 * Prints "cpu,starts,commits,aborts" for each, then the same for "total".
 */
#define _GNU_SOURCE
#include <err.h>
#include <immintrin.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>

struct tally {
  pthread_t thread;
  long commits, aborts;
};

static long rounds;

/* An abort in the lab does not roll memory back, so the tally is kept outside the transaction. */
static void* transact(void* argument) {
  struct tally* tally = argument;
  for (long round = 0; round < rounds; round++) {
    if (_xbegin() != _XBEGIN_STARTED) {
      tally->aborts++;
      continue;
    }
    for (int step = 0; step < 50; step++) __asm__ volatile("");
    if (round % 4 == 0) _xabort(1);
    _xend();
    tally->commits++;
  }
  return NULL;
}

int main(int argc, char** argv) {
  static struct tally tallies[CPU_SETSIZE];
  cpu_set_t allowed;
  if (argc != 2 || sched_getaffinity(0, sizeof allowed, &allowed) != 0) errx(2, "usage: transactions ROUNDS");
  rounds = atol(argv[1]);

  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET(cpu, &one);
    pthread_attr_t pinned;
    pthread_attr_init(&pinned);
    pthread_attr_setaffinity_np(&pinned, sizeof one, &one);
    if (pthread_create(&tallies[cpu].thread, &pinned, transact, &tallies[cpu]) != 0) errx(1, "no thread");
    pthread_attr_destroy(&pinned);
  }

  long commits = 0, aborts = 0;
  for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) {
    if (!CPU_ISSET(cpu, &allowed)) continue;
    const struct tally* tally = &tallies[cpu];
    pthread_join(tally->thread, NULL);
    printf("%d,%ld,%ld,%ld\n", cpu, tally->commits + tally->aborts, tally->commits, tally->aborts);
    commits += tally->commits;
    aborts += tally->aborts;
  }
  printf("total,%ld,%ld,%ld\n", commits + aborts, commits, aborts);
}
