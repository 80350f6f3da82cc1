// libFuzzer's entry, for the parser that HMP_FUZZ names. Whatever a parser accepts is then used, as
// the product would use it. Checksums are mended first, or hardly any input would get past them.
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <xxhash.h>

#include "actor/actor.h"
#include "actor/tasks/definition.h"
#include "actor/tasks/task.h"
#include "common/policy/controller.h"
#include "common/policy/policy_file.h"
#include "learner/requests.h"
#include "learner/roster.h"
#include "replay/log.h"

#define STORED_RUN "tests/data/run-format-1"
#define TASK_FILE "tests/fuzz/task.yaml"
enum { SEAL_BYTES = 20, LOG_PREAMBLE_BYTES = 12, ENTRY_HEADER_BYTES = 12, INPUTS_FOR_A_RUN = 200 };

static char *folder;
static hmp_config config;
static Hmp__TaskBundle *task;
static hmp_launch_record record;
static hmp_error error;
static Hmp__Sequences sound_sample;

static void require(bool holds) {
  if (holds) return;
  fprintf(stderr, "%s\n", error.text);
  abort();
}

static void write_file(const char *path, const void *data, size_t size) {
  FILE *file = fopen(path, "wbe");
  require(file && fwrite(data, 1, size, file) == size && fclose(file) == 0);
}

static void add_seed(const void *data, size_t size) {
  char *path = hmp_format("%s/seed-%016lx", getenv("HMP_FUZZ_CORPUS"), XXH3_64bits(data, size));
  write_file(path, data, size);
  free(path);
}

static void add_seed_file(const char *path) {
  hmp_bytes bytes;
  require(hmp_file_read(&bytes, path, 1 << 20, &error));
  add_seed(bytes.data, bytes.size);
  free(bytes.data);
}

static hmp_path write_sealed(const char *name, uint8_t *data, size_t size) {
  if (size >= SEAL_BYTES)
    memcpy(data + SEAL_BYTES - 8, &(uint64_t){XXH3_64bits(data + SEAL_BYTES, size - SEAL_BYTES)},
           8);
  const hmp_path path = hmp_path_in(folder, name);
  write_file(path.text, data, size);
  return path;
}

static hmp_replay *new_replay(void) {
  hmp_replay *replay = hmp_replay_new(&config, hmp_bundle_sizes(task), &error);
  require(replay);
  return replay;
}

static void use_replay(hmp_replay *replay) {
  const Hmp__Sequences *sample = hmp_replay_sample(replay);
  hmp_error_set(&error, "the replay drew a malformed sample");
  require(!sample || hmp_sequences_check(sample, hmp_bundle_sizes(task), HMP_MAX_SEQUENCE) ==
                         hmp_config_pool_size(&config));
}

// Against the model that the example names, as an actor reads it from a bundle.
static void fuzz_task_file(uint8_t *data, size_t) {
  static Hmp__TaskBundle *bundle;
  char path[HMP_NAME_SIZE];
  require(bundle ||
          (hmp_task_find(path, TASK_FILE, &error) && (bundle = hmp_task_compile(path, &error))));
  Hmp__TaskBundle changed = *bundle;
  changed.definition = (char *)data;
  mjModel *model = mj_loadModelBuffer(bundle->model.data, (int)bundle->model.len);
  hmp_environment *env = hmp_environment_of(&changed, model, "input", &error);
  if (!env) return;
  hmp_environment_reset(env);
  if (env->substeps < 100) hmp_environment_step(env, (float[HMP_MAX_ACTIONS]){1});
  json_decref(hmp_environment_describe(env));
  hmp_environment_free(env);
}

static void fuzz_config(uint8_t *data, size_t size) {
  hmp_config parsed;
  hmp_config_init(&parsed);
  if (hmp_config_parse(&parsed, (char *)data, size, "input", &error)) {
    hmp_config_check(&parsed, &error);
    const hmp_architecture architecture = hmp_config_architecture(&parsed);
    if (hmp_policy_check(&architecture, (hmp_sizes){24, 6}, &error))
      hmp_learner_bytes(&parsed, (hmp_sizes){24, 6});
    char *yaml = hmp_config_to_yaml(&parsed);
    hmp_config again;
    hmp_config_init(&again);
    require(hmp_config_parse(&again, yaml, strlen(yaml), "the saved settings", &error) &&
            hmp_config_match(&again, &parsed, HMP_CHANGEABLE, &error));
    free(yaml);
  }
  hmp_config_assign(&parsed, (char *)data, &error);
  hmp_address_parse(&(hmp_address){}, (char *)data, &error);
  if (*data != '{') return;
  const hmp_path path = hmp_path_in(folder, HMP_LAUNCH_FILE);
  write_file(path.text, data, size);
  hmp_launch_record_read(&(hmp_launch_record){}, folder, &error);
  hmp_key_read(&(hmp_key){}, path.text, HMP_MONITOR, &error);
}

static void fuzz_policy(uint8_t *data, size_t size) {
  hmp_architecture architecture;
  Hmp__PolicyFile *file =
      hmp_policy_file_read(write_sealed(HMP_POLICY_FILE, data, size).text, &architecture, &error);
  if (!file) return;
  hmp_policy policy;
  hmp_policy_init(&policy, &architecture, hmp_bundle_sizes(file->task));
  hmp_controller *controller = (size_t)policy.weight_count == file->weights->n_values
                                   ? hmp_controller_new(&architecture, policy.sizes)
                                   : NULL;
  if (controller && hmp_controller_load(controller, file->weights, &error)) {
    hmp_controller_decide(controller, NULL);
    hmp_controller_decide(controller, &(hmp_random){});
  }
  if (controller) hmp_controller_free(controller);
  free(file);
}

static void fuzz_checkpoint(uint8_t *data, size_t size) {
  write_sealed(HMP_CHECKPOINTS_FOLDER "/00000001.ckpt", data, size);
  hmp_run *run = hmp_run_load(&(hmp_run_setup){&config, task, .folder = folder}, &error);
  if (run) {
    hmp_run_take_samples(run, hmp_run_replay_status(run), &sound_sample);
    json_decref(hmp_run_stats(run, json_array(), NULL));
  }
  hmp_run_free(run);
}

// As two segments, so that a later one's state is exercised too.
static void fuzz_log(uint8_t *data, size_t size) {
  uint32_t length = 0;
  for (size_t at = LOG_PREAMBLE_BYTES; at + ENTRY_HEADER_BYTES <= size;
       at += ENTRY_HEADER_BYTES + length) {
    memcpy(&length, data + at, sizeof length);
    if (length > size - at - ENTRY_HEADER_BYTES) break;
    memcpy(data + at + sizeof length,
           &(uint64_t){XXH3_64bits(data + at + ENTRY_HEADER_BYTES, length)}, 8);
  }
  write_file(hmp_numbered_file(folder, 1, "log").text, data, size / 2);
  write_file(hmp_numbered_file(folder, 2, "log").text, data, size);
  hmp_replay *replay = new_replay();
  hmp_replay_log *log =
      hmp_replay_log_open(folder, replay, record.run, config.replay_size, UINT64_MAX, &error);
  if (log) use_replay(replay);
  hmp_replay_log_close(log);
  hmp_replay_free(replay);
}

static struct {
  hmp_node *node;
  hmp_socket *server, *client;
  hmp_run *run;
  hmp_replay *replay;
  hmp_roster roster;
  hmp_requests requests;
  int inputs;
} wire;

static json_t *wire_stats(void *) {
  return hmp_run_stats(wire.run, hmp_roster_describe(&wire.roster),
                       hmp_roster_waiting_for(&wire.roster));
}

static void renew_wire(void) {
  hmp_roster_free(&wire.roster);
  hmp_requests_free(&wire.requests);
  hmp_run_free(wire.run);
  hmp_replay_free(wire.replay);
  wire.run = hmp_run_load(&(hmp_run_setup){&config, task, .folder = folder}, &error);
  require(wire.run && hmp_run_begin(wire.run, &error));
  wire.replay = new_replay();
  hmp_roster_init(&wire.roster, wire.server, wire.run, &config, task);
  wire.requests = (hmp_requests){wire.server, wire.run, wire_stats, .scalable = true};
}

static void use_message(const hmp_sender *from, const Hmp__Envelope *m) {
  if (m->body_case == HMP__ENVELOPE__BODY_TEXT) hmp_requests_answer(&wire.requests, from, m->text);
  if (HMP_BODY(HELLO, hello, m)) hmp_roster_greet(&wire.roster, from, m->hello);
  if (HMP_BODY(TRANSITIONS, transitions, m)) hmp_replay_insert(wire.replay, m->transitions);
  if (HMP_BODY(NUDGE, nudge, m))
    hmp_sources_meet(hmp_replay_sources(wire.replay), m->nudge->actor, m->nudge->acknowledged);
  if (HMP_BODY(SAMPLE_REQUEST, sample_request, m))
    hmp_replay_rebase(wire.replay, m->sample_request->sampled, m->sample_request->env_steps);
  if (HMP_BODY(SAMPLES, samples, m))
    hmp_run_take_samples(wire.run, m->samples->status, m->samples->sequences);
  if (HMP_BODY(EVALUATION, evaluation, m)) hmp_run_take_evaluation(wire.run, m->evaluation);
  hmp_roster_attend(&wire.roster);
  use_replay(wire.replay);
  json_decref(wire_stats(NULL));
}

// Through a real socket, until the message has been taken or refused.
static void fuzz_wire(uint8_t *data, size_t size) {
  if (wire.inputs++ % INPUTS_FOR_A_RUN == 0) renew_wire();
  const uint64_t refused = hmp_socket_counts(wire.server).refused_messages;
  require(hmp_send_packed(wire.client, NULL, data, size) == HMP_SENT);
  hmp_sender from;
  const Hmp__Envelope *message = NULL;
  while (!(message = hmp_receive(wire.server, &from)) &&
         hmp_socket_counts(wire.server).refused_messages == refused) {
    while (hmp_receive(wire.client, NULL)) {
    }
    hmp_node_wait(wire.node, 1);
  }
  if (message) use_message(&from, message);
}

static void add_seed_message(const Hmp__Envelope *message) {
  static uint8_t bytes[1 << 20];
  add_seed(bytes, hmp__envelope__pack(message, bytes));
}

static void set_up_wire(void) {
  const hmp_service service = {hmp_socket_in(folder, "learner"), .message_limit = 1 << 16};
  wire.node = hmp_node_new();
  wire.server = hmp_node_serve(wire.node, &service, &error);
  wire.client = hmp_node_connect(wire.node, &service.path, NULL, &error);
  renew_wire();
  hmp_actor *actor = hmp_actor_new(&config, task, 0, &error);
  hmp_actor_load(actor, hmp_run_weights(wire.run), &error);
  for (int i = 0; i < 3; i++)
    add_seed_message(HMP_ENVELOPE(TRANSITIONS, transitions, hmp_actor_collect(actor)));
  hmp_actor_free(actor);
  Hmp__Hello hello = {PROTOBUF_C_MESSAGE_INIT(&hmp__hello__descriptor),
                      "actor",
                      "node",
                      1,
                      true,
                      task->mujoco_version,
                      true,
                      .wants_weights = true,
                      .listen = "0.0.0.0:1"};
  add_seed_message(HMP_ENVELOPE(HELLO, hello, &hello));
  hello.role = "replay";
  add_seed_message(HMP_ENVELOPE(HELLO, hello, &hello));
  Hmp__Samples samples = HMP__SAMPLES__INIT;
  samples.status = &(Hmp__ReplayStatus)HMP__REPLAY_STATUS__INIT;
  samples.sequences = &sound_sample;
  add_seed_message(HMP_ENVELOPE(SAMPLES, samples, &samples));
  Hmp__Evaluation evaluation = HMP__EVALUATION__INIT;
  evaluation.weights = (Hmp__Weights *)hmp_run_weights(wire.run);
  add_seed_message(HMP_ENVELOPE(EVALUATION, evaluation, &evaluation));
  add_seed_message(HMP_ENVELOPE(NUDGE, nudge, &(Hmp__Nudge)HMP__NUDGE__INIT));
  add_seed("\x08\x01\x72\x07scale 3", 11);
}

static void make_sound_sample(void) {
  const size_t pool = hmp_config_pool_size(&config);
  sound_sample = (Hmp__Sequences){PROTOBUF_C_MESSAGE_INIT(&hmp__sequences__descriptor), pool,
                                  HMP_NEW(uint32_t, pool),
                                  .n_records = 2 * pool * hmp_record_size(hmp_bundle_sizes(task))};
  sound_sample.records = HMP_NEW(float, sound_sample.n_records);
  for (size_t i = 0; i < pool; i++) sound_sample.lengths[i] = 1;
  hmp_random_fill(&(hmp_random){}, sound_sample.records, (int)sound_sample.n_records);
}

static const struct {
  const char *name;
  void (*fuzz)(uint8_t *data, size_t size);
  const char *seeds[5];
} PARSERS[] = {
    {"wire", fuzz_wire, {}},
    {"checkpoint", fuzz_checkpoint, {STORED_RUN "/checkpoints/00000001.ckpt"}},
    {"log", fuzz_log, {STORED_RUN "/replay/00000001.log"}},
    {"policy", fuzz_policy, {STORED_RUN "/policy.hmp", "tests/data/policy-format-1.hmp"}},
    {"task", fuzz_task_file, {TASK_FILE}},
    {"config",
     fuzz_config,
     {STORED_RUN "/config.yaml", STORED_RUN "/launch.json", "deploy/experiments/presets/paper.yaml",
      "tests/fuzz/mixture.yaml"}},
};
static typeof(*PARSERS) *parser = PARSERS;

static void remove_folder(void) {
  hmp_remove_tree(folder);
}

int LLVMFuzzerInitialize(int *, char ***) {
  const char *name = getenv("HMP_FUZZ");
  hmp_error_set(&error, "HMP_FUZZ names no parser");
  while (strcmp(parser->name, name ? name : "") != 0)
    require(++parser < PARSERS + HMP_LENGTH(PARSERS));
  hmp_log_to(fopen("/dev/null", "we"));
  hmp_config_init(&config);
  require((folder = hmp_sockets_make(&error)) && atexit(remove_folder) == 0 &&
          hmp_config_load(&config, STORED_RUN "/config.yaml", &error) &&
          hmp_launch_record_read(&record, STORED_RUN, &error) &&
          hmp_launch_record_write(&record, folder, &error) &&
          hmp_make_folder(hmp_path_in(folder, HMP_CHECKPOINTS_FOLDER).text, &error) &&
          (task = hmp_task_compile(config.task, &error)));
  config.threads = 1;
  make_sound_sample();
  for (const char *const *seed = parser->seeds; *seed; seed++) add_seed_file(*seed);
  if (parser->fuzz == fuzz_wire) set_up_wire();
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  uint8_t *copy = memcpy(hmp_allocate(size + 1, 1), data, size);  // writable, and ends in a NUL
  parser->fuzz(copy, size);
  free(copy);
  return 0;
}
