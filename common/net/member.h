// An actor, the evaluator or the replay as a member of a run. It learns from the learner what the
// run is, stays in touch, and outlasts the learner's restarts.
#pragma once

#include "common/config/config.h"
#include "common/net/node.h"

// An actor may have this many messages that the replay has not acknowledged.
enum { HMP_CREDIT_WINDOW = 2 };

// The learner keeps this many pools requested: one is on its way while it works on another.
enum { HMP_SAMPLES_AHEAD = 2 };

typedef enum {
  HMP_MEMBER_WORKING,
  HMP_MEMBER_OUTDATED,  // a learner came back with another run or other settings
  HMP_MEMBER_DONE,      // the run has ended, or a signal came
  HMP_MEMBER_REFUSED,
  HMP_MEMBER_FAILED,
} hmp_member_state;

typedef struct {
  // Set these before hmp_member_run.
  hmp_node *node;
  hmp_address address;  // the learner's
  const hmp_key *key;
  double patience;   // seconds of the learner's silence before giving up
  Hmp__Hello hello;  // a role may change it later

  // The run.
  hmp_config config;
  Hmp__TaskBundle *task;
  uint64_t run, index;
  uint32_t epoch;
  hmp_address replay;  // empty until the learner knows one

  hmp_socket *learner;
  hmp_member_state state;
  hmp_error error;  // once refused or failed
  char *settings;
  double heard, dialled, next_hello, next_poll, next_complaint;
} hmp_member;

// This process, as it introduces itself.
Hmp__Hello hmp_hello(const char *role);

// Works while the member's state is HMP_MEMBER_WORKING. It may fail, with the member's error set.
typedef bool hmp_role(hmp_member *member, void *context);

// Waits for the learner and plays the role, anew whenever it is outdated. Returns the last state.
hmp_member_state hmp_member_run(hmp_member *member, hmp_role *role, void *context);

// The learner's next message, or NULL. Call it until then, at least a few times a second.
const Hmp__Envelope *hmp_member_receive(hmp_member *member);
void hmp_member_wait(hmp_member *member, double seconds);

// The answer is one News with weights, as soon as there are any that this member has not had.
void hmp_member_ask_for_weights(hmp_member *member);

// A link that has been silent for this many seconds is dialled anew.
enum { HMP_REDIAL_SECONDS = 30 };
