#include "common/machine.h"

#include <sys/resource.h>
#include <uv.h>

#include "common/base.h"

int hmp_machine_cores(void) {
  return (int)uv_available_parallelism();
}

uint64_t hmp_machine_memory(void) {
  uint64_t memory = uv_get_total_memory();
  const uint64_t constrained = uv_get_constrained_memory();
  if (constrained > 0) memory = HMP_MIN(memory, constrained);
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0) memory = HMP_MIN(memory, limit.rlim_cur);
  return memory;
}
