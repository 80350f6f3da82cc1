// What this process may use of the machine.
#pragma once

#include <stdint.h>

// Follows the CPU affinity and the cgroup's quota.
int hmp_machine_cores(void);

// In bytes. Follows the cgroup's limit and the limit on the address space.
uint64_t hmp_machine_memory(void);
