// A pool of threads for parallel loops, which may nest.
//
// The caller runs its own loop's jobs too, and idle threads take what is left. So a loop never
// waits for a thread that has not got a core yet, which matters when actors share the cores.
#pragma once

typedef struct hmp_threads hmp_threads;

// `thread` is below the pool's count, and no two running jobs share it unless one started the
// other.
typedef void hmp_job(void *context, int index, int thread);

// `count` includes the calling thread.
hmp_threads *hmp_threads_new(int count);
void hmp_threads_free(hmp_threads *threads);

// Runs job(context, 0..count-1, thread) and returns when all are done. Jobs run with denormals
// flushed to zero: the gradients of a rarely chosen head fall into them, and they are slow.
void hmp_parallel_for(hmp_threads *threads, int count, hmp_job *job, void *context);
