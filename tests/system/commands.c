#include <unistd.h>

#include "tests/system/process.h"

static const char *const BAD_INPUT[][2] = {
    {"hmp", "Usage: hmp COMMAND"},
    {"hmp trian", "did you mean 'train'?"},
    {"hmp train", "name a task"},
    {"hmp train walker-wlak", "did you mean 'walker-walk'?"},
    {"hmp train walker-walk sed=1", "did you mean 'seed'?"},
    {"hmp train walker-walk policy=gausian", "did you mean 'gaussian'?"},
    {"hmp train walker-walk --preset fsat", "did you mean 'fast'?"},
    {"hmp train walker-walk actors=-1", "actors: -1 is out of range"},
    {"hmp train walker-walk steps=lots", "steps: 'lots' is not a number"},
    {"hmp train walker-walk steps 5", "expected KEY=VALUE, not 'steps'"},
    {"hmp train walker-walk epsilon=5", "must be below log(action_samples)"},
    {"hmp train walker-walk --nonsense", "--nonsense"},
    {"hmp train walker-walk --config none.yaml", "none.yaml: No such file"},
    {"hmp train walker-walk --config .", "is a folder"},
    {"printf 'seed: 1\\nsteps: [' >f.yaml; hmp train walker-walk --config f.yaml",
     "f.yaml:3: broken YAML"},
    {"hmp train walker-walk replay_size=1e12", "GB of memory"},
    {"mkdir old; touch old/notes; hmp train walker-walk --out old", "is in use"},
    {"touch file; hmp train walker-walk --out file", "Not a directory"},
    {"hmp train walker-walk --out ''", "cannot make the run folder"},
    {"hmp eval", "expected RUN|POLICY"},
    {"hmp eval .", "policy.hmp: No such file"},
    {"head -c 900 \"$CHECKOUT/tests/data/policy-format-1.hmp\" >p; hmp eval p", "p: damaged"},
    {"hmp eval p --episodes 0", "--episodes: 0 is out of range"},
    {"hmp stats .", "not a run's folder"},
    {"hmp tasks more", "unexpected argument 'more'"},
    {"hmp bench learner smal", "did you mean 'small'?"},
    {"hmp bench actor", "needs a task"},
    {"hmp actor", "--join HOST:PORT is required"},
    {"hmp actor --join node7", "expected HOST:PORT"},
    {"hmp actor --join 'a;b:1'", "expected HOST:PORT"},
    {"hmp actor --join localhost:99999", "not a number up to 65535"},
    {"hmp actor --join localhost:1", "--key is required"},
    {"echo '{}' >k; hmp actor --join localhost:1 --key k", "k: not a key file"},
    {"hmp keys k >o; hmp actor --join localhost:1 --key k/monitor.key",
     "needs the run's actor.key"},
    {"hmp keys k >o; hmp stop localhost:1 --key k/actor.key", "needs the run's owner.key"},
    {"hmp keys k >o; hmp keys k", "never overwritten"},
    {"hmp train walker-walk actors=0", "needs --listen"},
    {"hmp learner walker-walk", "needs --listen"},
    {"hmp train walker-walk deterministic=true --listen 127.0.0.1:0", "cannot listen"},
    {"hmp train walker-walk --listen 192.0.2.1:7400", "Cannot assign requested address"},
    {"hmp train walker-walk --init .", "not a run's folder with a checkpoint"},
    {"hmp train walker-walk torso=4096,4096 head=4096,4096,4096", "and the limit is"},
    {"hmp export .", "-o needs a file that ends in .onnx or .c"},
    {"hmp export . -o none/a.c", "cannot write none/a.c: No such file"},
    {"hmp export . -o a.c --name 'a();'", "must be a C identifier"},
    {"hmp render . -o a.avi", "ends in .mp4 or .gif"},
    {"hmp render \"$CHECKOUT/tests/data/policy-format-1.hmp\" -o a.gif --camera fixd",
     "did you mean 'fixed'"},
    {"hmp report . -o a.html", "none of these is a run"},
    {"hmp dashboard none", "not a run's folder"},
    {"echo short >t; hmp dashboard . --token-file t", "a token is one word"},
    {"hmp resume .", "not a run's folder"},
    {"hmp scale . many", "'many' is not a number"},
};

TEST_EACH(bad_input_exits_2_before_anything_starts, HMP_LENGTH(BAD_INPUT)) {
  const outcome *result = run(BAD_INPUT[test_case][0]);
  assert_status(result, 2);
  assert_contains(result->err, BAD_INPUT[test_case][1]);
  ck_assert_str_eq(result->out, "");
  ck_assert_int_ne(access("runs", F_OK), 0);
}

TEST(every_command_has_help) {
  for (const char *const *name =
           (const char *const[]){"train", "eval", "stats", "tasks", "bench", "learner", "actor",
                                 "replay", "resume", "stop", "scale", "keys", "dashboard", "render",
                                 "report", "export", NULL};
       *name; name++)
    assert_contains(output_of(hmp_format("hmp %s --help", *name)),
                    hmp_format("Usage: hmp %s", *name));
  assert_contains(output_of("hmp train --help"), "stop_at_return=none");
}

TEST(tasks_are_listed_in_an_empty_environment) {
  assert_contains(output_of("env -i \"$(command -v hmp)\" tasks --json"),
                  "\n{\"name\": \"walker-walk\", \"observation_size\": 24, \"action_size\": 6}\n");
}

TEST_EACH(live_stats_name_the_bottleneck_and_the_folder_is_guarded, 2) {
  start(
      hmp_format("exec hmp train walker-walk steps=unlimited actors=3 replay_start=100 "
                 "samples_per_insert=%s --out run",
                 test_case ? "20000" : "0.5"));
  await_metric("updates", 1);
  json_t *stats = await_metric("wall_s", number_of(await_metric("updates", 1), "wall_s") + 2.2);
  ck_assert_str_eq(json_string_value(json_object_get(stats, "bottleneck")),
                   test_case ? "learner" : "actor");
  ck_assert(number_of(stats, test_case ? "updates_per_s" : "env_steps_per_s") > 0);
  ck_assert(number_of(stats, "replay_size") > 0 &&
            number_of(stats, "policy_lag") >= (test_case ? 5 : 0));
  ck_assert_uint_eq(json_array_size(json_object_get(stats, "processes")), 6);
  double usage = 0;
  for (int m = 0; m < 4; m++)
    usage += json_number_value(json_array_get(json_object_get(stats, "component_usage"), m));
  assert_near(usage, 1, 1e-3);
  const outcome *second = run("hmp train walker-walk --out run");
  assert_status(second, 2);
  assert_contains(second->err, "in use by a live run");
}

// Every socket that a run holds is a Unix one, and no role loads GL.
TEST(training_opens_no_network_socket_and_no_gl) {
  start("exec hmp train cartpole-balance steps=unlimited --out run");
  const json_t *processes = json_object_get(await_metric("updates", 1), "processes");
  for (size_t i = 0; i < json_array_size(processes); i++) {
    setenv("P", hmp_format("/proc/%.0f", number_of(json_array_get(processes, i), "pid")), true);
    ck_assert_str_eq(
        output_of("cat $P/net/{tcp,udp}* | awk '{print \"socket:[\" $10 \"]\"}' >inet; "
                  "readlink $P/fd/* | grep -Fxf inet; grep -E 'libE?GL|Mesa|glfw' $P/maps; true"),
        "");
  }
}

TEST(benchmarks_report_their_figures) {
  json_t *learner = json_of("hmp bench learner small --threads 1 --seconds 0.05 --json");
  assert_near(number_of(learner, "ms_per_update") * number_of(learner, "gflops") / 1000, 0.11,
              0.005);
  json_t *actor = json_of("hmp bench actor cheetah-run --seconds 0.05 --json");
  ck_assert(number_of(actor, "steps_per_s") > 0 && number_of(actor, "raw_steps_per_s") > 0);
  json_t *replay = json_of("hmp bench replay --transitions 5000 --seconds 0.05 --json");
  json_t *remote = json_of("hmp bench replay --tcp --transitions 5000 --seconds 0.05 --json");
  for (const char *const *key =
           (const char *const[]){"inserts_per_s", "samples_per_s", "reloads_per_s", NULL};
       *key; key++)
    ck_assert(number_of(replay, *key) > 0 && number_of(remote, *key) > 0);
}

TEST(set_up_says_how_to_get_an_installer) {
  const outcome *result =
      run("mkdir bin; ln -s $(command -v bash realpath dirname) bin; "
          "PATH=$PWD/bin \"$CHECKOUT/deploy/package/install-dependencies.sh\" build deps");
  assert_status(result, 1);
  assert_contains(result->err, "needs micromamba, mamba or conda");
  ck_assert(strchr(result->err, '\n')[1] == '\0');
}
