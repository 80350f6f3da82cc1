#include "common/policy/bundle.h"

#include <stdlib.h>
#include <string.h>

#include "common/sealed.h"

enum { MAX_TASK_SIZE = 4096 };

static const hmp_file_format FORMAT = {"compiled task", "HMPTASKB", 1,
                                       &hmp__task_bundle__descriptor};

bool hmp_is_term_name(const char *name) {
  const size_t length = strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_");
  return !name[length] && length < HMP_TERM_NAME_SIZE &&
         (strstr(name, HMP_SUMMED_TERM) == name || strstr(name, HMP_AVERAGED_TERM) == name);
}

bool hmp_bundle_check(const Hmp__TaskBundle *task, hmp_error *error) {
  for (size_t i = 0; i < task->n_terms; i++)
    if (!hmp_is_term_name(task->terms[i])) return HMP_FAIL(error, "a term of the task is misnamed");
  return (task->observation_size - 1 < MAX_TASK_SIZE && task->action_size - 1 < MAX_TASK_SIZE &&
          task->n_terms <= HMP_MAX_TERMS) ||
         HMP_FAIL(error, "the task's sizes are out of range");
}

bool hmp_bundle_fits(const Hmp__TaskBundle *task, const Hmp__TaskBundle *trained_on,
                     hmp_error *error) {
  return (task->observation_size == trained_on->observation_size &&
          task->action_size == trained_on->action_size) ||
         HMP_FAIL(error,
                  "%s has %u observations and %u actions, but the policy of %s has %u and %u",
                  task->name, task->observation_size, task->action_size, trained_on->name,
                  trained_on->observation_size, trained_on->action_size);
}

bool hmp_bundle_write(const Hmp__TaskBundle *task, const char *path, hmp_error *error) {
  return hmp_sealed_write(path, &FORMAT, task, error);
}

Hmp__TaskBundle *hmp_bundle_read(const char *path, hmp_error *error) {
  Hmp__TaskBundle *stored = hmp_sealed_read(path, &FORMAT, error);
  Hmp__TaskBundle *task =
      stored && hmp_bundle_check(stored, error) ? hmp_bundle_copy(stored) : NULL;
  free(stored);
  return task;
}

Hmp__TaskBundle *hmp_bundle_copy(const Hmp__TaskBundle *task) {
  const size_t size = hmp__task_bundle__get_packed_size(task);
  uint8_t *packed = HMP_NEW(uint8_t, size);
  hmp__task_bundle__pack(task, packed);
  Hmp__TaskBundle *copy = hmp__task_bundle__unpack(NULL, size, packed);
  free(packed);
  return copy;
}
