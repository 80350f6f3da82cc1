#include <math.h>
#include <stdlib.h>

#include "common/file.h"
#include "deploy/commands/commands.h"
#include "deploy/monitor/observer.h"
#include "deploy/monitor/page.h"
#include "deploy/monitor/prometheus.h"
#include "deploy/monitor/web_server.h"

enum { MOST_RUNS = 1000, USUAL_PORT = 8400, SHORTEST_TOKEN = 16, LONGEST_TOKEN = 256 };
static const double LONGEST_WAIT = 0.25;  // seconds

typedef struct {
  hmp_observer *observers;
  int count;
  char token[LONGEST_TOKEN + 1];
} dashboard;

static json_t *describe_runs(const dashboard *d, long selected) {
  json_t *runs = json_array();
  for (int i = 0; i < d->count; i++)
    json_array_append_new(runs, hmp_observer_describe(&d->observers[i], i == selected));
  return runs;
}

static hmp_web_reply answer(void *context, const char *path, const char *run) {
  if (!strcmp(path, "/"))
    return (hmp_web_reply){
        "text/html; charset=utf-8",
        hmp_page(json_pack("{so}", "runs", describe_runs(context, 0)), "startDashboard")};
  const bool metrics = !strcmp(path, "/metrics");
  if (!metrics && strcmp(path, "/runs") != 0) return (hmp_web_reply){};
  json_t *runs = describe_runs(context, run ? strtol(run, NULL, 10) : -1);
  const hmp_web_reply reply = metrics ? (hmp_web_reply){"text/plain; version=0.0.4; charset=utf-8",
                                                        hmp_prometheus_text(runs)}
                                      : (hmp_web_reply){"application/json", hmp_json_text(runs)};
  json_decref(runs);
  return reply;
}

static bool choose_token(dashboard *d, const char *path, hmp_error *error) {
  uint64_t bits[2];
  if (!path && uv_random(NULL, NULL, bits, sizeof bits, 0, NULL) != 0)
    return HMP_FAIL(error, "cannot make a token");
  if (!path) return snprintf(d->token, sizeof d->token, "%016lx%016lx", bits[0], bits[1]) > 0;
  hmp_bytes file;
  if (!hmp_file_read(&file, path, 1 << 10, error)) return false;
  const char *text = hmp_skip_bom((char *)file.data);
  const size_t length =
      strspn(text, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_.~+/=");
  const bool ok = length >= SHORTEST_TOKEN && length <= LONGEST_TOKEN &&
                  !text[length + strspn(text + length, " \r\n")];
  snprintf(d->token, sizeof d->token, "%.*s", (int)length, text);
  free(file.data);
  return ok || HMP_FAIL(error, "%s: a token is one word of %d to %d letters and digits", path,
                        SHORTEST_TOKEN, LONGEST_TOKEN);
}

static bool start(hmp_web_server *server, hmp_node *node, const char *listen, hmp_error *error) {
  if (listen)
    return hmp_address_parse(&server->listen, listen, error) &&
           hmp_web_server_start(server, node, error);
  server->listen = hmp_address_of("127.0.0.1", USUAL_PORT);
  if (hmp_web_server_start(server, node, error)) return true;
  server->listen = hmp_address_of("127.0.0.1", 0);
  return hmp_web_server_start(server, node, error);
}

// A token from a file is not printed, since the output may be a shared log.
static void serve(dashboard *d, hmp_web_server *server, hmp_node *node, bool show_token) {
  hmp_observers_settle(d->observers, d->count, node);
  json_decref(describe_runs(d, 0));  // reads the files now, and not while a browser waits
  printf("http://%s/?token=%s\n", hmp_address_to_dial(&server->listen).text,
         show_token ? d->token : "TOKEN");
  fflush(stdout);
  fputs("Open that in a browser. Ctrl-C ends the dashboard, and no run.\n", stderr);
  while (hmp_node_signals(node) == 0) {
    for (int i = 0; i < d->count; i++) hmp_observer_poll(&d->observers[i], node);
    hmp_node_wait(node, fmin(hmp_web_server_attend(server), LONGEST_WAIT));
  }
  hmp_web_server_stop(server);
}

int hmp_command_dashboard(int argc, char **argv) {
  const char *key = NULL;
  const char *listen = NULL;
  const char *token_file = NULL;
  dashboard d = {};
  hmp_web_server server = {.token = d.token, .answer = answer, .context = &d};
  const hmp_syntax syntax = {
      "RUN...|HOST:PORT",
      "Serves a read-only page of these runs, live or ended, and /metrics for Prometheus. Both "
      "need "
      "the token in the address that it prints.",
      1, MOST_RUNS,
      .flags = {
          {"key", "FILE", "any of the run's keys, for HOST:PORT", &key},
          {"listen", "HOST:PORT", "(default: 127.0.0.1:8400, or a free port)", &listen},
          {"token-file", "FILE", "holds the token (default: a new one)", &token_file},
          {"allow-host", "NAME", "a further name by which it is reached", &server.other_host}}};
  const hmp_words words = hmp_parse_arguments(&syntax, argc, argv);
  hmp_error error;
  d.count = words.count;
  if (!choose_token(&d, token_file, &error) ||
      !(d.observers = hmp_observers_new(words.words, d.count, key, &error)))
    return hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
  hmp_allow_many_connections();
  hmp_node *node = hmp_node_new();
  hmp_node_catch_signals(node);
  const bool started = start(&server, node, listen, &error);
  if (started) serve(&d, &server, node, !token_file);
  hmp_observers_free(d.observers, d.count);
  hmp_node_free(node);
  return started ? HMP_EXIT_DONE : hmp_exit_with(HMP_EXIT_BAD_INPUT, &error);
}
