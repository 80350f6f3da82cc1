#include "common/machine.h"

#include <sched.h>
#include <sys/stat.h>

#include "tests/test.h"

TEST(automatic_counts_follow_the_affinity) {
  cpu_set_t one;
  CPU_ZERO(&one);
  CPU_SET(sched_getcpu(), &one);
  ck_assert_int_eq(sched_setaffinity(0, sizeof one, &one), 0);
  const hmp_config config = test_config("");
  ck_assert_int_eq(hmp_machine_cores(), 1);
  ck_assert_int_eq(hmp_config_threads(&config), 1);
  ck_assert_int_eq(hmp_config_actors(&config), 1);
}

static void put(const char *path, const char *text) {
  test_write(path, text, strlen(text));
}

TEST(a_job_limits_its_steps_in_cgroup_2) {
  ck_assert(mkdir("job", 0700) == 0 && mkdir("job/step", 0700) == 0);
  put("self", "0::/job/step\n");
  put("job/step/cpu.max", "max 100000\n");
  put("job/step/memory.max", "max\n");
  ck_assert(isinf(hmp_cgroup_limits_of("self", ".").cores) &&
            isinf(hmp_cgroup_limits_of("self", ".").bytes));
  put("job/cpu.max", "250000 100000\n");
  put("job/memory.max", "4000\n");
  ck_assert(hmp_cgroup_limits_of("self", ".").cores == 2.5 &&
            hmp_cgroup_limits_of("self", ".").bytes == 4000);
}

TEST(a_container_sees_its_cgroup_1_at_the_mount) {
  ck_assert(mkdir("cpu,cpuacct", 0700) == 0 && mkdir("memory", 0700) == 0);
  put("self", "4:memory:/docker/a\n2:cpu,cpuacct:/docker/a\n0::/\n");
  put("cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  put("cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  ck_assert(isinf(hmp_cgroup_limits_of("self", ".").cores));
  put("cpu,cpuacct/cpu.cfs_quota_us", "300000\n");
  put("memory/memory.limit_in_bytes", "5000\n");
  ck_assert(hmp_cgroup_limits_of("self", ".").cores == 3 &&
            hmp_cgroup_limits_of("self", ".").bytes == 5000);
}
