// The members that the learner is connected to: it admits them, keeps them told, and hands out
// weights.
#pragma once

#include "common/net/node.h"
#include "learner/run.h"

enum { HMP_MOST_MEMBERS = 4096 };

typedef enum { HMP_ROLE_ACTOR, HMP_ROLE_EVALUATOR, HMP_ROLE_REPLAY, HMP_ROLE_COUNT } hmp_role_kind;

typedef struct {
  hmp_peer peer;
  hmp_role_kind role;
  char host[64];
  uint32_t pid;
  bool remote;
  uint64_t index, acknowledged;
  double heard, told;
  double counted, env_steps, steps_per_s;  // an actor's rate, as of a time and a count
  bool wants_weights;
  uint64_t edition;  // of the weights that it has, or 0
} hmp_roster_entry;

typedef struct {
  hmp_socket *socket;
  const hmp_run *run;
  Hmp__Welcome welcome;
  hmp_roster_entry *members;
  int count, turn;
  int counts[HMP_ROLE_COUNT];
  uint32_t admitted[HMP_ROLE_COUNT];
  hmp_address replay_path, replay_address;
  double bandwidth_free;  // when the weights sent so far are paid for
} hmp_roster;

void hmp_roster_init(hmp_roster *roster, hmp_socket *socket, const hmp_run *run,
                     const hmp_config *config, const Hmp__TaskBundle *task);
void hmp_roster_free(hmp_roster *roster);

// These three results last until the roster next changes.
hmp_roster_entry *hmp_roster_find(hmp_roster *roster, const hmp_peer *peer);
hmp_roster_entry *hmp_roster_replay(hmp_roster *roster);
// Returns the member if it is new.
hmp_roster_entry *hmp_roster_greet(hmp_roster *roster, const hmp_sender *from,
                                   const Hmp__Hello *hello);

// Sends the news and the weights that are due, and drops the members that are gone.
void hmp_roster_attend(hmp_roster *roster);

// Tells everyone that the run has ended. Returns whether any on another machine has yet to leave.
bool hmp_roster_dismiss(hmp_roster *roster);

// The role without which the run stands still, or NULL.
const char *hmp_roster_waiting_for(const hmp_roster *roster);

// For the stats: the learner, then each member.
json_t *hmp_roster_describe(const hmp_roster *roster);
