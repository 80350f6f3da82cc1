// What this process may use of the machine.
#pragma once

#include <stdint.h>

// Follows the CPU affinity and the cgroup's quota.
int hmp_machine_cores(void);

// In bytes. Follows the cgroup's limit and the limit on the address space.
uint64_t hmp_machine_memory(void);

typedef struct {
  double cores, bytes;  // infinite where there is no limit
} hmp_cgroup_limits;

// The tightest limits of a process's cgroups and their ancestors, in version 1, 2 or both at once.
// `membership` is its /proc/PID/cgroup, and `mount` is /sys/fs/cgroup.
hmp_cgroup_limits hmp_cgroup_limits_of(const char *membership, const char *mount);
