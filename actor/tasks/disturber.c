#include "actor/tasks/disturber.h"

#include <string.h>

struct hmp_disturber {
  hmp_disturbances settings;
  hmp_sizes sizes;
  hmp_random random;
  int64_t steps;
  size_t float_count;
  // All in `floats`. The first two are rings with an entry for each step of delay, and one more.
  float *actions, *observations;
  float *reading, *stuck_value;
  float *stuck_left, *dropped_left;  // steps, for each sensor
  float floats[];
};

hmp_disturber *hmp_disturber_new(const hmp_disturbances *settings, hmp_sizes sizes) {
  const size_t sensors = sizes.observations;
  const size_t actions = (settings->action_delay + 1UL) * sizes.actions;
  const size_t observations = (settings->observation_delay + 1UL) * sensors;
  const size_t count = actions + observations + 4 * sensors;
  hmp_disturber *d = hmp_allocate(1, sizeof *d + sizeof(float) * count);
  *d = (hmp_disturber){*settings, sizes, .float_count = count, .actions = d->floats};
  d->observations = d->actions + actions;
  d->reading = d->observations + observations;
  d->stuck_value = d->reading + sensors;
  d->stuck_left = d->stuck_value + sensors;
  d->dropped_left = d->stuck_left + sensors;
  return d;
}

void hmp_disturber_archive(hmp_disturber *d, hmp_archive *archive) {
  HMP_ARCHIVE(archive, "disturber.random", d->random.state);
  d->steps = hmp_archive_count(archive, "disturber.steps", d->steps, INT32_MAX);
  hmp_archive_floats(archive, "disturber.floats", d->floats, d->float_count);
}

// Stores this step's entry, and returns the one of `delay` steps ago.
static const float *delayed(const hmp_disturber *d, float *ring, int delay, const float *entry,
                            size_t size) {
  memcpy(ring + d->steps % (delay + 1) * size, entry, sizeof(float) * size);
  return ring + (d->steps + 1) % (delay + 1) * size;
}

// Whether a fault starts now. Each call is a step, which counts a running one down.
static bool fault_starts(hmp_disturber *d, float *left, double probability, int steps) {
  *left = fmaxf(*left - 1, 0);
  if (*left > 0 || probability == 0 || hmp_random_uniform(&d->random, 0, 1) >= probability)
    return false;
  *left = (float)steps;
  return true;
}

void hmp_disturber_sense(hmp_disturber *d, const float *observation) {
  const hmp_disturbances *s = &d->settings;
  const float *late =
      delayed(d, d->observations, s->observation_delay, observation, d->sizes.observations);
  for (int i = 0; i < d->sizes.observations; i++) {
    float value = late[i];
    if (s->observation_noise > 0)
      value += (float)(s->observation_noise * hmp_random_normal(&d->random));
    if (fault_starts(d, &d->stuck_left[i], s->stuck_probability, s->stuck_steps))
      d->stuck_value[i] = d->steps > 0 ? d->reading[i] : value;
    fault_starts(d, &d->dropped_left[i], s->drop_probability, s->drop_steps);
    d->reading[i] = d->dropped_left[i] > 0 ? 0 : d->stuck_left[i] > 0 ? d->stuck_value[i] : value;
  }
}

void hmp_disturber_reset(hmp_disturber *d, const float *observation, hmp_random random) {
  d->random = random;
  d->steps = 0;
  memset(d->floats, 0, sizeof(float) * d->float_count);
  for (float *entry = d->observations; entry < d->reading; entry += d->sizes.observations)
    memcpy(entry, observation, sizeof(float) * d->sizes.observations);
  hmp_disturber_sense(d, observation);
}

// Step n starts at the first of the task's own steps that is not before n / frequency.
static int64_t start_of(const hmp_disturber *d, int64_t step) {
  return (int64_t)ceil((double)step / d->settings.control_frequency - 1e-9);
}

const float *hmp_disturber_send(hmp_disturber *d, const float *action, int *repeats) {
  *repeats = (int)(start_of(d, d->steps + 1) - start_of(d, d->steps));
  d->steps++;
  return delayed(d, d->actions, d->settings.action_delay, action, d->sizes.actions);
}

const float *hmp_disturber_reading(const hmp_disturber *d) {
  return d->reading;
}
