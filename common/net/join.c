#include "common/net/join.h"

#include <string.h>
#include <unistd.h>

Hmp__Hello hmp_hello(const char *role) {
  static char host[UV_MAXHOSTNAMESIZE];
  uv_os_gethostname(host, &(size_t){sizeof host});
  Hmp__Hello hello = HMP__HELLO__INIT;
  hello.role = (char *)role;
  hello.host = host;
  hello.pid = getpid();
  return hello;
}

bool hmp_join(hmp_membership *membership, hmp_node *node, const char *role, hmp_error *error) {
  membership->control = hmp_node_connect(node, HMP_CHANNEL_CONTROL, error);
  if (!membership->control) return false;
  const Hmp__Hello hello = hmp_hello(role);
  hmp_send(membership->control, NULL, HMP_ENVELOPE(HELLO, hello, &hello));
  const Hmp__Welcome *welcome = NULL;
  while (!welcome) {
    hmp_node_wait(node, INFINITY);
    const Hmp__Envelope *answer = hmp_receive(membership->control, NULL);
    welcome = answer ? HMP_BODY(WELCOME, welcome, answer) : NULL;
  }
  membership->task = welcome->task;
  membership->index = welcome->index;
  hmp_log("joined a run of %s as %s %u", welcome->task->name, role, welcome->index);
  hmp_config_init(&membership->config);
  return hmp_config_parse(&membership->config, welcome->config, strlen(welcome->config),
                          "the learner's settings", error);
}
