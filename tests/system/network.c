// Runs that listen, on loopback.
#include <signal.h>
#include <unistd.h>
#include <zmq.h>

#include "actor/actor.h"
#include "actor/tasks/task.h"
#include "common/net/member.h"
#include "deploy/commands/bench.h"
#include "deploy/monitor/client.h"
#include "tests/system/process.h"

// Also as $AT, with keys in ./keys.
static hmp_address free_address(void) {
  hmp_address address = hmp_address_of("127.0.0.1", 0);
  assert_ok(hmp_address_probe(&address, &test_error));
  setenv("AT", address.text, true);
  output_of("[ -d keys ] || hmp keys keys");
  return address;
}

static const char *const LISTENING =
    "exec hmp train cartpole-swingup steps=unlimited actors=1 samples_per_insert=200 --listen $AT "
    "--key keys/owner.key --out run";

TEST(the_printed_line_joins_and_remote_actors_alone_learn) {
  const pid_t launcher = start(
      "exec hmp train cartpole-swingup actors=0 stop_at_return=700 --listen 127.0.0.1:0 --out 'a "
      "run'");
  await_in_file(hmp_format("%d.err", launcher), "waiting for an actor");
  // From another folder, and with no models beside it.
  const outcome *actors = run(hmp_format(
      "line=$(grep -o 'hmp actor --join .*' %d.err); mkdir bare; cp \"$(command -v hmp)\" bare; "
      "ln -s \"$(dirname \"$(command -v hmp)\")/lib\" bare; cd bare; eval \"./$line --count 2\"",
      launcher));
  assert_status(actors, 0);
  const outcome *trained = finish(launcher);
  assert_status(trained, 0);
  assert_contains(trained->out, "ended by: stop_at_return");
  ck_assert_str_eq(output_of("stat -c %a 'a run'/keys{,/*} | xargs"), "700 600 600 600\n");
  output_of(
      "grep -ohP '\"secret\": \"\\K[^\"]+' 'a run'/keys/* >secrets; ! grep -rFf secrets 'a run' "
      "--exclude-dir keys");
}

TEST(roles_run_alone_in_any_order_and_outlast_each_other) {
  free_address();
  const char *const learner =
      "exec hmp learner cartpole-swingup steps=unlimited replay_size=1e6 --preemptible --listen "
      "$AT --key "
      "keys/owner.key --out run";
  const char *const replay =
      "exec hmp replay --join $AT --key keys/owner.key --listen 127.0.0.1:0 --out store";
  const pid_t actor = start("exec hmp actor --join $AT --key keys/actor.key");
  pid_t store = start(replay);
  pid_t launcher = start(learner);
  json_t *live = await_metric("env_steps", 10000);
  kill(launcher, SIGTERM);
  assert_status(finish(launcher), 75);
  kill(store, SIGKILL);
  finish(store);
  launcher = start(learner);
  await_text("waiting_for", "replay");
  store = start(replay);  // on another port
  json_t *later = await_metric("env_steps", number_of(live, "env_steps") + 50000);
  ck_assert(pid_of(later, "actor") == actor && number_of(later, "epoch") == 2);
  ck_assert_double_eq(number_of(later, "replay_size"), number_of(later, "env_steps") / 2);
  output_of("hmp stats $AT --key keys/monitor.key --check && hmp stop $AT --key keys/owner.key");
  for (int i = 0; i < 3; i++) {
    const outcome *result = finish((pid_t[]){launcher, store, actor}[i]);
    assert_status(result, 0);
  }
  assert_status(run("hmp stats run --check"), 1);
}

static json_t *await_actors(int count) {
  for (;; usleep(50000)) {
    json_t *stats = await_metric("actors", 0);
    if (number_of(stats, "actors") == count) return stats;
  }
}

TEST(actors_come_and_go_and_the_run_scales) {
  free_address();
  const pid_t launcher = start(LISTENING);
  const pid_t leaver = start("exec hmp actor --join $AT --key keys/actor.key --count 2");
  const pid_t victim = start("exec hmp actor --join $AT --key keys/actor.key");
  await_actors(4);
  output_of("hmp scale run 3");
  await_actors(6);
  kill(leaver, SIGTERM);
  kill(victim, SIGKILL);
  assert_status(finish(leaver), 0);
  output_of("hmp scale $AT 1 --key keys/owner.key");
  await_metric("env_steps", number_of(await_actors(1), "env_steps") + 1000);
  output_of("hmp stop run");
  const outcome *result = finish(launcher);
  assert_contains(result->err, hmp_format("actor (pid %d on %s) is gone", victim, hmp_host_name()));
  ck_assert_ptr_null(strstr(result->err, "Restarting"));
  const outcome *late = run("hmp actor --join $AT --key keys/actor.key --patience 1");
  assert_status(late, 1);
  assert_contains(late->err, "gave up on the learner");
}

typedef struct {
  hmp_key key;
  hmp_node *node;
  hmp_socket *socket;
} client;

static client connect_as(hmp_rights rights, const hmp_address *address) {
  client c = {.node = hmp_node_new()};
  assert_ok(hmp_key_read(&c.key, hmp_key_path("keys", rights).text, rights, &test_error));
  c.socket = hmp_node_connect(c.node, address, &c.key, &test_error);
  return c;
}

static const Hmp__Envelope *await_message(const client *c) {
  for (;; hmp_node_wait(c->node, 1)) {
    const Hmp__Envelope *message = hmp_receive(c->socket, NULL);
    if (message) return message;
  }
}

static const Hmp__Envelope *say_hello(const client *c, const char *role, uint32_t mujoco_version) {
  Hmp__Hello hello = hmp_hello(role);
  hello.has_mujoco_version = true;
  hello.mujoco_version = mujoco_version;
  hmp_send(c->socket, NULL, HMP_ENVELOPE(HELLO, hello, &hello));
  return await_message(c);
}

// Where an actor is told that the replay is.
static hmp_address find_replay(const hmp_address *learner) {
  const client c = connect_as(HMP_ACTOR, learner);
  const Hmp__Envelope *message = say_hello(&c, "actor", hmp_mujoco_version());
  while (!HMP_BODY(NEWS, news, message) || !message->news->replay) message = await_message(&c);
  return hmp_address_with_port(learner, (int)strtol(message->news->replay + 1, NULL, 10));
}

enum { NO_KEY, ANOTHER_RUNS_KEY, ONLY_THE_SERVERS_PUBLIC_KEY, STRANGERS };

static void *knock(void *context, int stranger, const hmp_address *address, const hmp_key *real) {
  void *socket = zmq_socket(context, ZMQ_DEALER);
  const hmp_key own = hmp_key_new();
  if (stranger != NO_KEY) {
    zmq_setsockopt(socket, ZMQ_CURVE_SERVERKEY,
                   (stranger == ANOTHER_RUNS_KEY ? &own : real)->server.text, 41);
    zmq_setsockopt(socket, ZMQ_CURVE_PUBLICKEY, own.server.text, 41);
    zmq_setsockopt(socket, ZMQ_CURVE_SECRETKEY, own.secrets[HMP_OWNER].text, 41);
  }
  ck_assert_int_eq(zmq_connect(socket, hmp_format("tcp://%s", address->text)), 0);
  for (int i = 0; i < 2; i++) {
    zmq_send(socket, "", 0, ZMQ_SNDMORE | ZMQ_DONTWAIT);
    zmq_send(socket, i ? "stats" : "stop", i ? 5 : 4, ZMQ_DONTWAIT);
  }
  return socket;
}

TEST_EACH(a_stranger_gets_nothing_and_changes_nothing, 2 * STRANGERS) {
  const hmp_address learner = free_address();
  start(LISTENING);
  const hmp_address address = test_case < STRANGERS ? learner : find_replay(&learner);
  hmp_key real;
  assert_ok(hmp_key_read(&real, "keys/monitor.key", HMP_MONITOR, &test_error));
  ck_assert_double_eq(number_of(await_metric("updates", 1), "refused_connections"), 0);
  void *socket = knock(zmq_ctx_new(), test_case % STRANGERS, &address, &real);
  json_t *stats =
      await_metric("updates", number_of(await_metric("refused_connections", 1), "updates") + 500);
  ck_assert_int_lt(zmq_recv(socket, (char[1]){}, 1, ZMQ_DONTWAIT), 0);
  ck_assert_double_eq(number_of(stats, "refused_messages"), 0);  // none got that far
  output_of("hmp stats run --check");
}

TEST(a_key_gives_its_own_rights_and_no_more) {
  const hmp_address learner = free_address();
  start(LISTENING);
  for (hmp_rights rights = HMP_MONITOR; rights <= HMP_ACTOR; rights++) {
    const client c = connect_as(rights, &learner);
    const hmp_target target = {"the run", .address = learner, .key = c.key};
    assert_ok(hmp_ask(&target, "stats", &test_error));
    assert_fails(hmp_ask(&target, "stop", &test_error), "needs the run's owner.key");
    assert_fails(hmp_ask(&target, "scale 0", &test_error), "needs the run's owner.key");
    for (int i = rights; i < 3; i++)
      assert_contains(
          say_hello(&c, (const char *[]){"actor", "replay", "evaluator"}[i], hmp_mujoco_version())
              ->refusal->reason,
          "needs the run's");
  }
  const hmp_address replay = find_replay(&learner);
  const client monitor = connect_as(HMP_MONITOR, &replay);
  while (!hmp_socket_is_denied(monitor.socket)) hmp_node_wait(monitor.node, 1);
  await_metric("updates", number_of(await_metric("refused_messages", 9), "updates") + 100);
}

TEST(other_versions_are_refused_by_name) {
  const hmp_address learner = free_address();
  const pid_t launcher = start(LISTENING);
  const client old = connect_as(HMP_ACTOR, &learner);
  assert_contains(
      say_hello(&old, "actor", 3003000)->refusal->reason,
      hmp_format("MuJoCo version %u, and the actor version 3003000", hmp_mujoco_version()));
  hmp_node_free(old.node);
  output_of("hmp stop run");
  finish(launcher);

  client newer = {.node = hmp_node_new()};
  assert_ok(hmp_key_read(&newer.key, "keys/owner.key", HMP_OWNER, &test_error));
  const hmp_service service = {.listen = learner, &newer.key, .message_limit = 1000};
  newer.socket = hmp_node_serve(newer.node, &service, &test_error);
  const pid_t actor = start("exec hmp actor --join $AT --key keys/actor.key");
  hmp_sender from;
  do hmp_node_wait(newer.node, 1);
  while (!hmp_receive(newer.socket, &from));
  hmp_send_packed(newer.socket, &from.peer, "\x08\x63\x12\x01\xff",
                  5);  // version 99, with a body that is not ours
  const outcome *result = finish(actor);
  assert_status(result, 2);
  assert_contains(result->err, "wire version 99, and this hmp version 1");
}

TEST(bad_messages_from_a_key_holder_are_refused_and_counted) {
  const hmp_address learner = free_address();
  start(LISTENING);
  Hmp__Transitions transitions = *hmp_actor_collect(
      hmp_bench_make_actor(hmp_task_compile("cartpole-swingup", &test_error), &test_error));
  transitions.actor = 777;
  transitions.runs->records[3] = NAN;
  static uint8_t bytes[16 << 20];
  const size_t size =
      hmp__envelope__pack(HMP_ENVELOPE(TRANSITIONS, transitions, &transitions), bytes);
  const hmp_address servers[] = {learner, find_replay(&learner)};
  for (int i = 0; i < HMP_LENGTH(servers); i++) {
    const client c = connect_as(HMP_ACTOR, &servers[i]);
    for (int kind = 0; kind < 3; kind++)  // not finite, truncated, oversized
      hmp_send_packed(c.socket, NULL, bytes, (size_t[]){size, size / 2, 1 << 20}[kind]);
    const double closed =
        number_of(await_metric("refused_messages", 3 * (i + 1)), "closed_connections");
    hmp_send_packed(c.socket, NULL, bytes, sizeof bytes);
    await_metric("closed_connections", closed + 1);
  }
  json_t *stats = await_metric("updates", number_of(await_metric("updates", 1), "updates") + 500);
  ck_assert(number_of(stats, "refused_messages") == 6 &&
            number_of(stats, "dropped_transitions") == 60);
  ck_assert(number_of(stats, "epoch") == 1 && isfinite(number_of(stats, "critic_loss")));
}
