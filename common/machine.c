// libuv reads cgroups too, but misses a quota where version 1 and 2 are mounted side by side.
#include "common/machine.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <uv.h>

#include "common/base.h"

// The number at `position` in a file. NaN if it is absent, "max" or -1, none of which is a limit.
static double read_number(const char *folder, const char *name, int position) {
  char *path = hmp_format("%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  free(path);
  if (!file) return NAN;
  char words[2][32] = {};
  const int count = fscanf(file, "%31s %31s", words[0], words[1]);
  fclose(file);
  const double number = position < count ? strtod(words[position], NULL) : 0;
  return number > 0 ? number : NAN;
}

// A container may see its own group at the mount, under the host's path; the walk ends there too.
static void tighten(hmp_cgroup_limits *limits, const char *mount, const char *controllers,
                    const char *group) {
  char *folder = hmp_format("%s/%s%s/", mount, controllers, group);
  for (char *slash; (slash = strrchr(folder, '/')) && slash >= folder + strlen(mount);) {
    *slash = '\0';
    const double quota = read_number(folder, "cpu.max", 0) / read_number(folder, "cpu.max", 1);
    const double old_quota =
        read_number(folder, "cpu.cfs_quota_us", 0) / read_number(folder, "cpu.cfs_period_us", 0);
    const double bytes =
        fmin(read_number(folder, "memory.max", 0), read_number(folder, "memory.limit_in_bytes", 0));
    limits->cores = fmin(limits->cores, fmin(quota, old_quota));
    limits->bytes = fmin(limits->bytes, bytes);
  }
  free(folder);
}

hmp_cgroup_limits hmp_cgroup_limits_of(const char *membership, const char *mount) {
  hmp_cgroup_limits limits = {INFINITY, INFINITY};
  FILE *file = fopen(membership, "re");
  if (!file) return limits;
  for (char line[1024]; fgets(line, sizeof line, file);) {  // number:controllers:group
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":");
    if (rest && (!*controllers || strstr(controllers, "cpu") || strstr(controllers, "memory")))
      tighten(&limits, mount, controllers, strsep(&rest, "\n"));
  }
  fclose(file);
  return limits;
}

static hmp_cgroup_limits own_limits(void) {
  return hmp_cgroup_limits_of("/proc/self/cgroup", "/sys/fs/cgroup");
}

int hmp_machine_cores(void) {
  return (int)fmin(uv_available_parallelism(), ceil(own_limits().cores));
}

uint64_t hmp_machine_memory(void) {
  uint64_t memory = (uint64_t)fmin((double)uv_get_total_memory(), own_limits().bytes);
  struct rlimit limit;
  if (getrlimit(RLIMIT_AS, &limit) == 0) memory = HMP_MIN(memory, limit.rlim_cur);
  return memory;
}
