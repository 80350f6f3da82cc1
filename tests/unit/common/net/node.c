#include "common/net/node.h"

#include <sys/stat.h>

#include "common/net/decoder.h"
#include "tests/test.h"

typedef struct {
  char *folder;
  hmp_node *nodes[2];
  hmp_socket *server, *client;
} link_ends;

static link_ends set_up(hmp_channel channel) {
  link_ends l = {.folder = hmp_sockets_make(&test_error)};
  assert_ok(l.folder);
  for (int i = 0; i < 2; i++) l.nodes[i] = hmp_node_new(l.folder);
  l.client = hmp_node_connect(l.nodes[1], channel, &test_error);  // first, as may happen
  l.server = hmp_node_serve(l.nodes[0], channel, &test_error);
  assert_ok(l.client && l.server);
  return l;
}

static void tear_down(link_ends *l) {
  for (int i = 0; i < 2; i++) hmp_node_free(l->nodes[i]);
  hmp_sockets_remove(l->folder);
  ck_assert_int_ne(stat(l->folder, &(struct stat){}), 0);
  free(l->folder);
}

// Waits without limit, so a lost wake-up fails the test by its timeout.
static const Hmp__Envelope *await(hmp_node *node, hmp_socket *socket, hmp_peer *from) {
  for (;; hmp_node_wait(node, INFINITY)) {
    const Hmp__Envelope *message = hmp_receive(socket, from);
    if (message) return message;
  }
}

TEST(sockets_are_private_even_under_a_long_tmpdir) {
  char long_path[200] = "/";
  memset(long_path + 1, 'a', sizeof long_path - 2);
  setenv("TMPDIR", long_path, true);
  link_ends l = set_up(HMP_CHANNEL_STATS);
  struct stat status;
  ck_assert(stat(l.folder, &status) == 0 && (status.st_mode & 0777) == 0700);
  tear_down(&l);
}

TEST(bursts_arrive_whole_and_bad_messages_are_skipped) {
  link_ends l = set_up(HMP_CHANNEL_REPLAY);
  FILE *log = fopen("log", "we");
  hmp_log_to(log);
  Hmp__Credit credit = HMP__CREDIT__INIT;
  Hmp__Envelope other_version = *HMP_ENVELOPE(CREDIT, credit, &credit);
  other_version.wire_version = 99;
  hmp_send(l.client, NULL, &other_version);
  hmp_send_text(l.client, "not a message");
  for (credit.limit = 1; credit.limit <= 300; credit.limit++)
    hmp_send(l.client, NULL, HMP_ENVELOPE(CREDIT, credit, &credit));
  for (uint64_t expected = 1; expected <= 300; expected++) {
    hmp_peer from;
    hmp_send(l.server, &from, await(l.nodes[0], l.server, &from));
    ck_assert_uint_eq(await(l.nodes[1], l.client, NULL)->credit->limit, expected);
  }
  char *logged = test_read("log");
  assert_contains(logged, "wire version 99; this hmp speaks 1");
  free(logged);
  fclose(log);
  tear_down(&l);
}

TEST(a_busy_listener_ends_on_the_newest_broadcast) {
  link_ends l = set_up(HMP_CHANNEL_WEIGHTS);
  while (!hmp_receive_text(l.server, &(size_t){})) hmp_node_wait(l.nodes[0], INFINITY);
  Hmp__Credit credit = HMP__CREDIT__INIT;
  for (credit.limit = 1; credit.limit <= 30; credit.limit++) {
    hmp_send(l.server, NULL, HMP_ENVELOPE(CREDIT, credit, &credit));
    hmp_node_wait(l.nodes[0], 0.01);
  }
  int received = 1;
  while (await(l.nodes[1], l.client, NULL)->credit->limit != 30) received++;
  ck_assert_int_lt(received, 20);
  tear_down(&l);
}

TEST(unknown_fields_cannot_inflate_memory) {
  static uint8_t bytes[1 << 20] = {0x08, HMP_WIRE_VERSION};
  for (size_t i = 2; i < sizeof bytes; i += 2) bytes[i] = 15 << 3;
  hmp_decoder decoder = {};
  ck_assert_ptr_nonnull(hmp_decode(&decoder, bytes, 20));
  ck_assert_ptr_null(hmp_decode(&decoder, bytes, sizeof bytes));
  ck_assert_uint_lt(decoder.capacity, 2 * sizeof bytes);
  hmp_decoder_free(&decoder);
}
