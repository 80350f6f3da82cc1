#include "common/parallel.h"

#include <sched.h>
#include <stdatomic.h>

#include "tests/test.h"

enum { OUTER = 3, INNER = 7, ROUNDS = 300, THREADS = 4 };

typedef struct {
  hmp_threads *threads;
  atomic_int *visits;
  atomic_int *users;  // of each thread's number
} loop;

static void inner_job(void *context, int index, int thread) {
  const loop *l = context;
  if (thread >= THREADS || ++l->users[thread] != 1) abort();
  l->visits[index]++;
  sched_yield();
  l->users[thread]--;
}

static void outer_job(void *context, int index, int) {
  loop l = *(const loop *)context;
  l.visits += (ptrdiff_t)index * INNER;
  for (int round = 0; round < ROUNDS; round++) hmp_parallel_for(l.threads, INNER, inner_job, &l);
}

TEST_EACH(nested_loops_run_every_job_once, THREADS) {
  atomic_int visits[OUTER * INNER] = {};
  atomic_int users[THREADS] = {};
  loop l = {hmp_threads_new(1 + test_case), visits, users};
  hmp_parallel_for(l.threads, OUTER, outer_job, &l);
  hmp_threads_free(l.threads);
  for (int i = 0; i < OUTER * INNER; i++) ck_assert_int_eq(visits[i], ROUNDS);
}
