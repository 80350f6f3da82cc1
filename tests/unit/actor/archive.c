#include "actor/actor.h"
#include "actor/tasks/task.h"
#include "deploy/commands/bench.h"
#include "tests/test.h"

TEST(every_tasks_actor_carries_on_exactly_from_its_archive) {
  for (int index = 0; hmp_task_name(index); index++) {
    Hmp__TaskBundle *task = hmp_task_compile(hmp_task_name(index), &test_error);
    hmp_actor *steady = hmp_bench_make_actor(task, &test_error);
    hmp_actor *resumed = hmp_bench_make_actor(task, &test_error);
    for (int i = 0; i < 12; i++) hmp_actor_collect(steady);
    hmp_archive archive = hmp_archive_new("");
    hmp_actor_archive(steady, &archive);
    assert_ok(hmp_archive_write(&archive, "actor", &test_error));
    hmp_archive_free(&archive);
    assert_ok(hmp_archive_read(&archive, "actor", &test_error));
    hmp_actor_archive(resumed, &archive);
    ck_assert(!archive.failed);
    for (int i = 0; i < 6; i++) {
      const Hmp__Sequences *a = hmp_actor_collect(steady)->runs;
      const Hmp__Sequences *b = hmp_actor_collect(resumed)->runs;
      ck_assert_msg(a->n_records == b->n_records &&
                        !memcmp(a->records, b->records, sizeof(float) * a->n_records),
                    "%s differs", task->name);
    }
    hmp_archive_free(&archive);
    hmp_actor_free(steady);
    hmp_actor_free(resumed);
    hmp_task_free(task);
  }
}
