#include "common/parallel.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <stdlib.h>

#include "common/base.h"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

typedef struct loop {
  hmp_job *job;
  void *context;
  int count, started, finished;
  int depth;  // how many loops enclose this one
  struct loop *next;
} loop;

struct hmp_threads {
  pthread_mutex_t lock;
  pthread_cond_t changed;
  loop *open;  // loops with jobs left to start, newest first
  atomic_uint changes;
  bool stopping;
  int count, numbered;
  pthread_t *helpers;
};

static thread_local int this_thread;
static thread_local int this_depth;

static void run_job(const loop *work, int index) {
#ifdef __x86_64__
  const unsigned int mode = _mm_getcsr();
  _mm_setcsr(mode | 0x8040);  // flush to zero, and treat denormal inputs as zero
#endif
  const int depth = this_depth;
  this_depth = work->depth + 1;
  work->job(work->context, index, this_thread);
  this_depth = depth;
#ifdef __x86_64__
  _mm_setcsr(mode);
#endif
}

static void announce_change(hmp_threads *threads) {
  threads->changes++;
  pthread_cond_broadcast(&threads->changed);
}

// Most gaps inside an update are shorter than falling asleep and waking up again. So a thread first
// stays awake for that long, offering its core to any other that has work.
static void await_change(hmp_threads *threads) {
  const double awake_seconds = 50e-6;
  const unsigned int seen = threads->changes;
  pthread_mutex_unlock(&threads->lock);
  for (const double start = hmp_now();
       threads->changes == seen && hmp_now() - start < awake_seconds;)
    sched_yield();
  pthread_mutex_lock(&threads->lock);
  if (threads->changes == seen) pthread_cond_wait(&threads->changed, &threads->lock);
}

// Runs one job of `own`, or else of any loop as deep as this thread's; a shallower loop's job could
// be long and hold up the loop that this thread waits for. Sleeps if there is none. Holds the lock.
static void work_or_sleep(hmp_threads *threads, const loop *own) {
  if (own && own->started == own->count) own = NULL;
  loop **link = &threads->open;
  while (*link && (own ? *link != own : (*link)->depth < this_depth)) link = &(*link)->next;
  loop *work = *link;
  if (!work) {
    await_change(threads);
    return;
  }
  const int index = work->started++;
  if (work->started == work->count) *link = work->next;
  pthread_mutex_unlock(&threads->lock);
  run_job(work, index);
  pthread_mutex_lock(&threads->lock);
  if (++work->finished == work->count && work != own) announce_change(threads);
}

static void *help(void *argument) {
  hmp_threads *threads = argument;
  pthread_mutex_lock(&threads->lock);
  this_thread = ++threads->numbered;
  while (!threads->stopping) work_or_sleep(threads, NULL);
  pthread_mutex_unlock(&threads->lock);
  return NULL;
}

hmp_threads *hmp_threads_new(int count) {
  hmp_threads *threads = HMP_NEW(hmp_threads, 1);
  pthread_mutex_init(&threads->lock, NULL);
  pthread_cond_init(&threads->changed, NULL);
  threads->helpers = HMP_NEW(pthread_t, count);
  // If the system refuses a thread, the others do its share.
  for (threads->count = 1; threads->count < count; threads->count++)
    if (pthread_create(&threads->helpers[threads->count], NULL, help, threads) != 0) break;
  return threads;
}

void hmp_threads_free(hmp_threads *threads) {
  pthread_mutex_lock(&threads->lock);
  threads->stopping = true;
  announce_change(threads);
  pthread_mutex_unlock(&threads->lock);
  for (int i = 1; i < threads->count; i++) pthread_join(threads->helpers[i], NULL);
  free(threads->helpers);
  free(threads);
}

void hmp_parallel_for(hmp_threads *threads, int count, hmp_job *job, void *context) {
  loop work = {.job = job, .context = context, .count = count, .depth = this_depth};
  if (count <= 1 || threads->count == 1) {
    for (int index = 0; index < count; index++) run_job(&work, index);
    return;
  }
  pthread_mutex_lock(&threads->lock);
  work.next = threads->open;
  threads->open = &work;
  announce_change(threads);
  while (work.finished < count) work_or_sleep(threads, &work);
  // NOLINTNEXTLINE(clang-analyzer-core.StackAddressEscape): a loop leaves the list when it starts
  // its last job.
  pthread_mutex_unlock(&threads->lock);
}
