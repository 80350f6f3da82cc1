#include "learner/roster.h"

#include <stdlib.h>
#include <unistd.h>

static const char *const ROLE_NAMES[] = {"actor", "evaluator", "replay"};

static const double WEIGHT_BYTES_PER_SECOND = 20e6;  // to all members together
// All in seconds.
static const double WEIGHTS_BURST = 0.05;
static const double NEWS_PERIOD = 1;
static const double LATE = 3;  // a member that is silent this long may be frozen

void hmp_roster_init(hmp_roster *roster, hmp_socket *socket, const hmp_run *run,
                     const hmp_config *config, const Hmp__TaskBundle *task) {
  *roster = (hmp_roster){.socket = socket, .run = run, .welcome = HMP__WELCOME__INIT};
  roster->welcome.config = hmp_config_to_yaml(config);
  roster->welcome.task = (Hmp__TaskBundle *)task;
  roster->welcome.run = hmp_run_launch(run)->run;
  roster->welcome.epoch = hmp_run_launch(run)->epoch;
}

void hmp_roster_free(hmp_roster *roster) {
  free(roster->welcome.config);
  free(roster->members);
}

hmp_roster_entry *hmp_roster_find(hmp_roster *roster, const hmp_peer *peer) {
  for (int i = 0; i < roster->count; i++)
    if (hmp_same_peer(&roster->members[i].peer, peer)) return &roster->members[i];
  return NULL;
}

hmp_roster_entry *hmp_roster_replay(hmp_roster *roster) {
  for (int i = 0; i < roster->count; i++)
    if (roster->members[i].role == HMP_ROLE_REPLAY) return &roster->members[i];
  return NULL;
}

static void drop(hmp_roster *roster, hmp_roster_entry *member, const char *fate,
                 const char *last_error) {
  // The launcher reports its own processes, and an orderly departure is no news.
  const bool news = member->remote && last_error;
  (news ? hmp_notice : hmp_log)("%s (pid %u on %s) %s%.500s", ROLE_NAMES[member->role], member->pid,
                                member->host, fate, last_error ? last_error : "");
  roster->counts[member->role]--;
  *member = roster->members[--roster->count];
}

static bool is_admissible(const hmp_roster *roster, const hmp_sender *from, const Hmp__Hello *hello,
                          int role, hmp_error *error) {
  if (role == HMP_ROLE_COUNT) return HMP_FAIL(error, "there is no such role");
  const hmp_rights needed = role == HMP_ROLE_ACTOR ? HMP_ACTOR : HMP_OWNER;
  const uint32_t version = roster->welcome.task->mujoco_version;
  if (from->rights < needed)
    return HMP_FAIL(error, "the %s needs the run's %s.key", ROLE_NAMES[role],
                    hmp_rights_names[needed]);
  if (role != HMP_ROLE_REPLAY && hello->mujoco_version != version)
    return HMP_FAIL(error, "the run has MuJoCo version %u, and the %s version %u", version,
                    ROLE_NAMES[role], hello->mujoco_version);
  return role != HMP_ROLE_ACTOR || roster->counts[role] < HMP_MOST_MEMBERS ||
         HMP_FAIL(error, "the run has %d actors, which is the limit", HMP_MOST_MEMBERS);
}

// A replay that listens on every interface is found wherever its own connection came from.
static bool locate_replay(hmp_roster *roster, const hmp_sender *from, const Hmp__Hello *hello,
                          hmp_error *error) {
  hmp_address address = {};
  if (hello->listen && !hmp_address_parse(&address, hello->listen, error)) return false;
  const hmp_address origin = hmp_address_of(from->ip ? from->ip : "localhost", 0);
  const bool beside = hmp_address_is_loopback(&origin);
  snprintf(roster->replay_path.text, sizeof address.text, "%s",
           hello->path && !from->ip  ? hello->path
           : hello->listen && beside ? address.text
                                     : "");
  if (hello->listen && (!from->ip || hmp_address_is_wildcard(&address)))
    address = hmp_address_of(beside ? "" : from->ip, hmp_address_port(&address));
  roster->replay_address = address;
  for (int i = 0; i < roster->count; i++) roster->members[i].told = 0;
  return true;
}

// There is one replay and one evaluator, and the newest wins.
static void make_room(hmp_roster *roster, hmp_role_kind role) {
  for (int i = 0; role != HMP_ROLE_ACTOR && i < roster->count; i++) {
    if (roster->members[i].role != role) continue;
    Hmp__Refusal refusal = HMP__REFUSAL__INIT;
    refusal.reason = "another process has taken over this role";
    hmp_send(roster->socket, &roster->members[i].peer, HMP_ENVELOPE(REFUSAL, refusal, &refusal));
    drop(roster, &roster->members[i], "was replaced", NULL);
  }
}

static hmp_roster_entry *admit(hmp_roster *roster, const hmp_sender *from,
                               const Hmp__Hello *hello) {
  int role = 0;
  while (role < HMP_ROLE_COUNT && strcmp(hello->role, ROLE_NAMES[role]) != 0) role++;
  hmp_error error;
  if (!is_admissible(roster, from, hello, role, &error) ||
      (role == HMP_ROLE_REPLAY && !locate_replay(roster, from, hello, &error))) {
    hmp_turn_away(roster->socket, &from->peer, error.text);
    return NULL;
  }
  roster->welcome.index = (uint64_t)(roster->welcome.epoch - 1) << 32 | roster->admitted[role]++;
  if (hmp_send(roster->socket, &from->peer, HMP_ENVELOPE(WELCOME, welcome, &roster->welcome)) !=
      HMP_SENT)
    return NULL;
  make_room(roster, role);
  roster->members = hmp_grow(roster->members, roster->count, sizeof *roster->members);
  hmp_roster_entry *member = &roster->members[roster->count++];
  *member = (hmp_roster_entry){.peer = from->peer,
                               .role = role,
                               .pid = hello->pid,
                               .remote = from->ip != NULL,
                               .index = roster->welcome.index};
  for (size_t i = 0; hello->host[i] && i + 1 < sizeof member->host; i++)
    member->host[i] = (char)(hello->host[i] > ' ' && hello->host[i] <= '~' ? hello->host[i] : '?');
  roster->counts[role]++;
  hmp_log("%s (pid %u on %s) joined", ROLE_NAMES[role], member->pid, member->host);
  return member;
}

hmp_roster_entry *hmp_roster_greet(hmp_roster *roster, const hmp_sender *from,
                                   const Hmp__Hello *hello) {
  hmp_roster_entry *known = hmp_roster_find(roster, &from->peer);
  if (hello->farewell) {
    if (known && *hello->farewell) drop(roster, known, "exited with status 1: ", hello->farewell);
    if (known && !*hello->farewell) drop(roster, known, "left", NULL);
    return NULL;
  }
  hmp_roster_entry *member = known ? known : admit(roster, from, hello);
  if (!member) return NULL;
  member->heard = hmp_now();
  member->wants_weights = hello->wants_weights;
  if (hello->has_index) member->index = hello->index;
  member->acknowledged = hello->acknowledged;
  if (member->heard - member->counted >= NEWS_PERIOD) {
    member->steps_per_s = known ? fmax(0, (double)hello->env_steps - member->env_steps) /
                                      (member->heard - member->counted)
                                : 0;
    member->env_steps = (double)hello->env_steps;
    member->counted = member->heard;
  }
  return known ? NULL : member;
}

static hmp_delivery tell(hmp_roster *roster, hmp_roster_entry *member, Hmp__News__Phase phase,
                         const Hmp__Weights *weights) {
  hmp_address *replay =
      member->remote || !*roster->replay_path.text ? &roster->replay_address : &roster->replay_path;
  Hmp__News news = HMP__NEWS__INIT;
  news.phase = phase;
  news.weights = (Hmp__Weights *)weights;
  news.replay = *replay->text ? replay->text : NULL;
  member->told = hmp_now();
  return hmp_send(roster->socket, &member->peer, HMP_ENVELOPE(NEWS, news, &news));
}

// Members take turns within a fixed bandwidth, so weights cost the same however many ask for them.
static void hand_out_weights(hmp_roster *roster, double now) {
  const Hmp__Weights *weights = hmp_run_weights(roster->run);
  const bool last = hmp_run_phase(roster->run) != HMP_TRAINING;
  const uint64_t edition = 2 * weights->version + 1 + last;
  roster->bandwidth_free = fmax(roster->bandwidth_free, now - WEIGHTS_BURST);
  for (int i = 0; i < roster->count && roster->bandwidth_free <= now; i++) {
    roster->turn = (roster->turn + 1) % roster->count;
    hmp_roster_entry *member = &roster->members[roster->turn];
    if (!member->wants_weights || member->edition == edition ||
        (last && member->role != HMP_ROLE_EVALUATOR))
      continue;
    member->wants_weights = false;
    roster->bandwidth_free += sizeof(float) * (double)weights->n_values / WEIGHT_BYTES_PER_SECOND;
    if (tell(roster, member, last ? HMP__NEWS__PHASE__LAST_WEIGHTS : HMP__NEWS__PHASE__TRAINING,
             weights) == HMP_SENT)
      member->edition = edition;
    else
      member->told = 0;
  }
}

void hmp_roster_attend(hmp_roster *roster) {
  const double now = hmp_now();
  hand_out_weights(roster, now);
  for (int i = roster->count - 1; i >= 0; i--) {
    hmp_roster_entry *member = &roster->members[i];
    if (now - member->told >= NEWS_PERIOD &&
        tell(roster, member, HMP__NEWS__PHASE__TRAINING, NULL) == HMP_PEER_GONE)
      drop(roster, member, "is gone without a word: killed, or its link was cut", "");
  }
}

bool hmp_roster_dismiss(hmp_roster *roster) {
  bool waiting = false;
  for (int i = 0; i < roster->count; i++) {
    hmp_roster_entry *member = &roster->members[i];
    if (member->edition != UINT64_MAX &&
        tell(roster, member, HMP__NEWS__PHASE__ENDED, NULL) != HMP_QUEUE_FULL)
      member->edition = UINT64_MAX;
    waiting |= member->remote;
  }
  return waiting;
}

// The evaluator is silent while it works, so only its absence shows.
const char *hmp_roster_waiting_for(const hmp_roster *roster) {
  if (hmp_run_phase(roster->run) != HMP_TRAINING) return ROLE_NAMES[HMP_ROLE_EVALUATOR];
  bool responsive[HMP_ROLE_COUNT] = {};
  const double now = hmp_now();
  for (int i = 0; i < roster->count; i++)
    responsive[roster->members[i].role] |= now - roster->members[i].heard < LATE;
  if (!responsive[HMP_ROLE_REPLAY]) return ROLE_NAMES[HMP_ROLE_REPLAY];
  return responsive[HMP_ROLE_ACTOR] ? NULL : ROLE_NAMES[HMP_ROLE_ACTOR];
}

json_t *hmp_roster_describe(const hmp_roster *roster) {
  json_t *processes = json_pack("[o]", hmp_describe_process("learner", hmp_host_name(), getpid()));
  const double now = hmp_now();
  for (int i = 0; i < roster->count; i++) {
    const hmp_roster_entry *member = &roster->members[i];
    json_t *process = hmp_describe_process(ROLE_NAMES[member->role], member->host, member->pid);
    json_object_set_new(process, "silent_s", json_integer((json_int_t)(now - member->heard)));
    if (member->role == HMP_ROLE_ACTOR)
      json_object_update_new(
          process,
          json_pack("{sf sI sI}", "steps_per_s",
                    now - member->heard < LATE ? round(member->steps_per_s) : 0.0, "index",
                    (json_int_t)member->index, "acknowledged", (json_int_t)member->acknowledged));
    json_array_append_new(processes, process);
  }
  return processes;
}
