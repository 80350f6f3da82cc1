#include <arpa/inet.h>
#include <signal.h>
#include <unistd.h>

#include "tests/system/process.h"

// It is frozen most of the time, until the stats have named it without a break for a while.
TEST_EACH(a_role_that_is_slowed_is_named_as_the_bottleneck, 3) {
  const char *role = (const char *[]){"actor", "replay", "learner"}[test_case];
  // Left alone, another role limits each of these.
  start(
      hmp_format("exec hmp train cheetah-run steps=unlimited eval_every=1e9 actors=1 threads=1 "
                 "samples_per_insert=%d --out run",
                 test_case == 2 ? 1 : 30));
  await_metric("wall_s", 1);
  const pid_t victim = pid_of(await_text("bottleneck", test_case == 2 ? "actor" : "learner"), role);
  ck_assert_int_gt(victim, 0);
  start(hmp_format("while kill -STOP %1$d; do sleep 0.18; kill -CONT %1$d; sleep 0.005; done",
                   victim));
  for (double since = hmp_now(); hmp_now() - since < 1.5; usleep(100000))
    if (!strstr(output_of("hmp stats run --json"), hmp_format("\"advice\": \"%s-bound", role)))
      since = hmp_now();
  start(hmp_format("while kill -CONT %d; do sleep 0.01; done", victim));
  output_of("hmp stop run");
}

TEST(the_stats_have_each_actors_rate_and_each_bound) {
  start("exec hmp train cartpole-balance steps=unlimited actors=1 kl_std=0.02 --out run");
  signal_role(await_metric("updates", 1), "evaluator", SIGKILL);
  json_t *stats = await_metric("wall_s", number_of(await_metric("restarts", 1), "wall_s") + 2.5);
  ck_assert_double_eq(number_of(stats, "restarts"), 1);
  double rate = 0;
  for (int i = 0; i < 4; i++)
    rate += json_number_value(
        json_object_get(json_array_get(json_object_get(stats, "processes"), i), "steps_per_s"));
  ck_assert_double_gt(rate, 0);
  assert_near(number_of(stats, "inserts_per_s") * 2, number_of(stats, "env_steps_per_s"), 1);
  assert_contains(output_of("hmp stats run --json"),
                  "\"component_kl_second_bound\": [0.02, 0.1, null, 0.1]");
  const char *lines = output_of(
      "hmp stats run --watch --json >lines & sleep 1; hmp stop run >&2; wait; tail -n1 lines");
  assert_contains(lines, "\"stop_reason\": \"stopped\"");
}

static const char *request(int port, const char *line, const char *headers) {
  static char reply[1 << 16];
  const int connection = socket(AF_INET, SOCK_STREAM, 0);
  ck_assert(connection >= 0);
  const struct sockaddr_in address = {AF_INET, htons(port), .sin_addr = {htonl(INADDR_LOOPBACK)}};
  ck_assert_int_eq(connect(connection, (const struct sockaddr *)&address, sizeof address), 0);
  dprintf(connection, "%s HTTP/1.0\r\n%s\r\n\r\n", line, headers);
  memset(reply, 0, sizeof reply);
  ck_assert(recv(connection, reply, sizeof reply - 1, MSG_WAITALL) > 0);
  close(connection);
  return reply;
}

TEST(the_dashboard_is_private_and_read_only) {
  const pid_t server = start(
      "mkdir '<'; cp -r \"$CHECKOUT/tests/data/run-format-1\" '</script>'; "
      "exec hmp dashboard '</script>'");
  const char *printed = hmp_format("%d.out", server);
  await_in_file(printed, "\n");
  char *token = test_read(printed);
  assert_contains(token, "http://127.0.0.1:");
  const int port = (int)strtol(strrchr(token, ':') + 1, &token, 10);
  token = strtok(token + strlen("/?token="), "\n");
  const char *bearer = hmp_format("Host: localhost:9\r\nAuthorization: Bearer %s", token);
  const char *page = hmp_format("GET /?token=%s", token);
  assert_contains(request(port, page, "Host: 127.0.0.1"), "\"name\":\"\\u003c/script>\"");
  assert_contains(request(port, "GET /metrics", bearer),
                  "\nhmp_live{run=\"</script>\",task=\"cartpole-balance\"} 0\n");
  const char *const refused[][3] = {
      {"GET /", "Host: localhost", " 401 "},
      {"GET /runs?token=", "Host: localhost", " 401 "},
      {"GET /metrics", "Host: localhost\r\nAuthorization: Bearer 0", " 401 "},
      {page, "Host: example.test", " 403 "},
      {page, "Host: 127.0.0.1.example.test", " 403 "},
      {page, "Accept: */*", " 403 "},
      {"POST /runs", bearer, " 405 "},
      {"GET /../config.yaml", bearer, " 404 "}};
  for (int i = 0; i < HMP_LENGTH(refused); i++)
    assert_contains(request(port, refused[i][0], refused[i][1]), refused[i][2]);
  kill(server, SIGINT);
  const outcome *result = finish(server);
  assert_status(result, 0);
}

TEST(an_exported_c_file_is_plain_c99_and_drives_the_example) {
  output_of(
      "hmp export \"$CHECKOUT/tests/data/policy-format-1.hmp\" -o policy.c; ln -s \"$CHECKOUT\" "
      "checkout");
  setenv("COMPILE",
         "checkout/.deps/build/bin/x86_64-conda-linux-gnu-gcc -std=c99 -O2 -Wall -Wextra -pedantic "
         "-Werror",
         true);
  assert_contains(output_of("$COMPILE -DHMP_SELF_TEST policy.c -lm && ./a.out"), "largest error");
  assert_contains(
      output_of("$COMPILE checkout/docs/examples/control_loop.c policy.c -lm && ./a.out"),
      "the pole is up");
  assert_status(run("sed -i 's/action\\[i\\] = /&0.001f + /' policy.c; $COMPILE -DHMP_SELF_TEST "
                    "policy.c -lm && ./a.out"),
                1);
}
