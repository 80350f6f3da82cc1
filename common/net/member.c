#include "common/net/member.h"

#include <stdlib.h>
#include <unistd.h>

#include "common/policy/policy_file.h"

// All in seconds.
static const double HELLO_PERIOD = 1;
static const double POLL_PERIOD = 0.1;  // of looking for signals while busy
static const double FIRST_COMPLAINT = 3;

Hmp__Hello hmp_hello(const char *role) {
  Hmp__Hello hello = HMP__HELLO__INIT;
  hello.role = (char *)role;
  hello.host = (char *)hmp_host_name();
  hello.pid = getpid();
  return hello;
}

static void say_hello(hmp_member *m) {
  hmp_send(m->learner, NULL, HMP_ENVELOPE(HELLO, hello, &m->hello));
  m->next_hello = hmp_now() + HELLO_PERIOD;
}

void hmp_member_ask_for_weights(hmp_member *m) {
  m->hello.has_wants_weights = m->hello.wants_weights = true;
  say_hello(m);
}

static void dial(hmp_member *m) {
  hmp_socket_close(m->learner);
  m->learner = hmp_node_connect(m->node, &m->address, m->key, &m->error);
  m->dialled = hmp_now();
  m->next_hello = 0;
  if (!m->learner) m->state = HMP_MEMBER_FAILED;
}

static void bear_silence(hmp_member *m, double now) {
  const double silence = now - m->heard;
  const char *trouble = hmp_socket_trouble(m->learner);
  if (hmp_socket_is_denied(m->learner) || silence > m->patience) {
    m->state = hmp_socket_is_denied(m->learner) ? HMP_MEMBER_REFUSED : HMP_MEMBER_FAILED;
    hmp_error_set(&m->error, "gave up on the learner at %s after %.0f s: %s", m->address.text,
                  silence, trouble);
  } else if (silence >= m->next_complaint) {
    hmp_log("waiting for the learner at %s, %.0f s so far: %s", m->address.text, silence, trouble);
    m->next_complaint = 3 * silence;
  } else if (fmin(silence, now - m->dialled) > HMP_REDIAL_SECONDS) {
    dial(m);
  }
}

// Only when nothing waits to be received, so that a member's own pause never looks like silence.
static void keep_in_touch(hmp_member *m) {
  const double now = hmp_now();
  if (now >= m->next_poll) {
    // After a pause of its own, what has arrived may not have been read from the kernel yet.
    if (now > m->next_poll + FIRST_COMPLAINT) m->heard += now - m->next_poll;
    m->heard = fmin(m->heard, now);
    m->next_poll = now + POLL_PERIOD;
    hmp_node_wait(m->node, 0);
    bear_silence(m, now);
  }
  if (hmp_node_signals(m->node) > 0) m->state = HMP_MEMBER_DONE;
  if (m->state == HMP_MEMBER_WORKING && now >= m->next_hello) say_hello(m);
}

static bool adopt_run(hmp_member *m, const Hmp__Welcome *welcome) {
  hmp_config_init(&m->config);
  if (!hmp_bundle_check(welcome->task, &m->error) ||
      !hmp_config_parse(&m->config, welcome->config, strlen(welcome->config),
                        "the learner's settings", &m->error) ||
      !hmp_config_check(&m->config, &m->error))
    return false;
  const hmp_architecture architecture = hmp_config_architecture(&m->config);
  if (!hmp_policy_check(&architecture, hmp_bundle_sizes(welcome->task), &m->error)) return false;
  m->task = hmp_bundle_copy(welcome->task);
  m->settings = hmp_format("%s", welcome->config);
  m->run = welcome->run;
  m->hello.index = m->index = welcome->index;
  m->hello.has_index = true;
  hmp_log("joined a run of %s as %s %lu", m->task->name, m->hello.role, m->index);
  return true;
}

static void take_welcome(hmp_member *m, const Hmp__Welcome *welcome) {
  m->epoch = welcome->epoch;
  m->hello.restarted = false;
  if (!m->task) {
    if (!adopt_run(m, welcome)) m->state = HMP_MEMBER_REFUSED;
  } else if (welcome->run != m->run || strcmp(welcome->config, m->settings) != 0) {
    hmp_log("the learner is back with other settings; joining anew");
    m->state = HMP_MEMBER_OUTDATED;
  } else {
    hmp_log("back in touch with the learner, in its epoch %u", m->epoch);
  }
}

static void take_news(hmp_member *m, const Hmp__News *news) {
  if (news->weights) m->hello.wants_weights = false;
  if (news->replay && *news->replay == ':' && !hmp_address_is_local(&m->address))
    m->replay = hmp_address_with_port(&m->address, (int)strtol(news->replay + 1, NULL, 10));
  else if (news->replay && (*news->replay != '/' || hmp_address_is_local(&m->address)))
    snprintf(m->replay.text, sizeof m->replay.text, "%s", news->replay);
  if (news->phase != HMP__NEWS__PHASE__ENDED) return;
  hmp_log("the run has ended");
  m->state = HMP_MEMBER_DONE;
}

const Hmp__Envelope *hmp_member_receive(hmp_member *m) {
  if (m->state != HMP_MEMBER_WORKING) return NULL;
  const Hmp__Envelope *message = hmp_receive(m->learner, NULL);
  if (!message) {
    keep_in_touch(m);
    return NULL;
  }
  m->heard = hmp_now();
  m->next_complaint = FIRST_COMPLAINT;
  if (message->wire_version != HMP_WIRE_VERSION) {
    hmp_error_set(&m->error, "the learner at %s speaks wire version %u, and this hmp version %d",
                  m->address.text, message->wire_version, HMP_WIRE_VERSION);
    m->state = HMP_MEMBER_REFUSED;
  } else if (HMP_BODY(REFUSAL, refusal, message)) {
    hmp_error_set(&m->error, "refused by the learner at %s: %s", m->address.text,
                  message->refusal->reason);
    m->state = HMP_MEMBER_REFUSED;
  } else if (HMP_BODY(WELCOME, welcome, message)) {
    take_welcome(m, message->welcome);
  } else if (HMP_BODY(NEWS, news, message)) {
    take_news(m, message->news);
  }
  return m->state == HMP_MEMBER_WORKING ? message : NULL;
}

void hmp_member_wait(hmp_member *m, double seconds) {
  if (m->state == HMP_MEMBER_WORKING)
    hmp_node_wait(m->node, fmin(seconds, m->next_hello - hmp_now()));
}

// A new connection earns a new welcome, and with it an index that was never used.
static void take_part(hmp_member *m, hmp_role *role, void *context) {
  m->state = HMP_MEMBER_WORKING;
  m->hello.wants_weights = m->hello.has_index = m->hello.has_acknowledged = false;
  m->heard = m->next_poll = hmp_now();
  m->next_complaint = FIRST_COMPLAINT;
  dial(m);
  while (m->state == HMP_MEMBER_WORKING && !m->task)
    if (!hmp_member_receive(m)) hmp_member_wait(m, INFINITY);
  if (m->state == HMP_MEMBER_WORKING && !role(m, context)) m->state = HMP_MEMBER_FAILED;
  if (m->task) hmp__task_bundle__free_unpacked(m->task, NULL);
  free(m->settings);
  m->task = NULL;
  m->settings = NULL;
}

hmp_member_state hmp_member_run(hmp_member *m, hmp_role *role, void *context) {
  do take_part(m, role, context);
  while (m->state == HMP_MEMBER_OUTDATED);
  if (m->learner && m->state != HMP_MEMBER_REFUSED && hmp_now() - m->heard < FIRST_COMPLAINT) {
    m->hello.farewell = m->state == HMP_MEMBER_DONE ? "" : m->error.text;
    say_hello(m);
  }
  return m->state;
}
