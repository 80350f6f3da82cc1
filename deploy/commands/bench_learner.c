// An update labels fresh sequences of ten transitions, and takes one step on both networks.
#include <stdlib.h>
#include <string.h>

#include "common/names.h"
#include "common/nn/matmul.h"
#include "deploy/commands/bench.h"
#include "deploy/experiments/presets.h"
#include "learner/learner.h"

// Each changes the `paper` preset.
static const struct {
  const char *name;
  hmp_sizes sizes;
  const char *settings;
} SHAPES[] = {
    {"small",
     {24, 6},
     "{batch_size: 130, action_samples: 8, torso: 128, head: 64, selector: 64, critic: [128, "
     "128]}"},
    {"paper", {24, 6}, "{batch_size: 260}"},
    {"humanoid", {67, 21}, "{batch_size: 260, critic: [512, 512, 256]}"},
    {},
};

static const char *shape_name(const void *, int index) {
  return SHAPES[index].name;
}

bool hmp_bench_shape(hmp_config *config, hmp_sizes *sizes, const char *name, hmp_error *error) {
  const int index = hmp_name_find(name, "shape", shape_name, NULL, error);
  if (index < 0) return false;
  *sizes = SHAPES[index].sizes;
  const char *settings = SHAPES[index].settings;
  return hmp_preset_load(config, "paper", NULL, error) &&
         hmp_config_parse(config, settings, strlen(settings), name, error);
}

static Hmp__Sequences make_noise(int transitions, hmp_sizes sizes) {
  hmp_random random = {1};
  Hmp__Sequences noise = HMP__SEQUENCES__INIT;
  noise.n_lengths = transitions / HMP_MAX_SEQUENCE;
  noise.lengths = HMP_NEW(uint32_t, noise.n_lengths);
  for (size_t i = 0; i < noise.n_lengths; i++) noise.lengths[i] = HMP_MAX_SEQUENCE;
  noise.n_records = (transitions + noise.n_lengths) * hmp_record_size(sizes);
  noise.records = HMP_NEW(float, noise.n_records);
  for (size_t i = 0; i < noise.n_records; i++) {
    const int field = (int)(i % hmp_record_size(sizes)) - hmp_record_outcome(sizes);
    const float value = (float)hmp_random_normal(&random);
    const bool is_action = field < 0 && field >= -sizes.actions;
    noise.records[i] = is_action ? tanhf(value) : field == HMP_DISCOUNT ? 0.98F : value;
  }
  return noise;
}

json_t *hmp_bench_learner(const hmp_config *config, hmp_sizes sizes, double seconds,
                          hmp_error *error) {
  const Hmp__Sequences noise = make_noise(hmp_config_pool_size(config), sizes);
  hmp_learner *learner = hmp_learner_new(config, sizes);
  const double *metrics = hmp_learner_metrics(learner)->values;
  bool ok = hmp_learner_learn(learner, &noise, error);  // generates the kernels
  const hmp_metrics before = *hmp_learner_metrics(learner);
  const double flops_before = hmp_learner_flops(learner);
  const double start = hmp_now();
  do ok = ok && hmp_learner_learn(learner, &noise, error);
  while (ok && hmp_now() - start < seconds);
  const double elapsed = hmp_now() - start;
  const double updates = metrics[HMP_METRIC_updates] - before.values[HMP_METRIC_updates];
  const int threads = hmp_config_threads(config);
  json_t *result =
      !ok ? NULL
          : json_pack(
                "{sf sf sf sf si sf ss ss}", "ms_per_update", 1e3 * elapsed / updates, "gflops",
                1e-9 * (hmp_learner_flops(learner) - flops_before) / elapsed, "label_ms",
                1e3 * (metrics[HMP_METRIC_label_s] - before.values[HMP_METRIC_label_s]) / updates,
                "fit_ms",
                1e3 * (metrics[HMP_METRIC_fit_s] - before.values[HMP_METRIC_fit_s]) / updates,
                "threads", threads, "sgemm_gflops", threads * hmp_sgemm_gflops(), "openblas_kernel",
                hmp_openblas_kernel(), "libxsmm_kernel", hmp_matmul_kernel());
  hmp_learner_free(learner);
  free(noise.lengths);
  free(noise.records);
  return result;
}
