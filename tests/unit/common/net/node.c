#include "common/net/node.h"

#include <sys/stat.h>

#include "common/decoder.h"
#include "tests/test.h"

typedef struct {
  char *folder;
  hmp_key key;
  hmp_service service;
  hmp_node *server_node, *client_node;
  hmp_socket *server, *client;
} link_ends;

// The server listens both on a path and on loopback.
static void set_up(link_ends *l, hmp_rights least_rights) {
  *l = (link_ends){hmp_sockets_make(&test_error), hmp_key_new(), .server_node = hmp_node_new(),
                   .client_node = hmp_node_new()};
  assert_ok(l->folder);
  l->service = (hmp_service){hmp_socket_in(l->folder, "learner"), hmp_address_of("127.0.0.1", 0),
                             &l->key, least_rights, 1000};
  assert_ok(hmp_address_probe(&l->service.listen, &test_error));
  l->server = hmp_node_serve(l->server_node, &l->service, &test_error);
  assert_ok(l->server);
}

static void dial(link_ends *l, const hmp_key *key) {
  hmp_socket_close(l->client);
  l->client = hmp_node_connect(l->client_node, key ? &l->service.listen : &l->service.path, key,
                               &test_error);
  assert_ok(l->client);
}

static void tear_down(link_ends *l) {
  hmp_node_free(l->client_node);
  hmp_node_free(l->server_node);
  hmp_sockets_remove(l->folder);
  ck_assert_int_ne(stat(l->folder, &(struct stat){}), 0);
  free(l->folder);
}

// Waits without limit, so a lost wake-up fails the test by its timeout.
static const Hmp__Envelope *await(hmp_node *node, hmp_socket *socket, hmp_sender *from) {
  for (;; hmp_node_wait(node, INFINITY)) {
    const Hmp__Envelope *message = hmp_receive(socket, from);
    if (message) return message;
  }
}

TEST(sockets_are_private_even_under_a_long_tmpdir) {
  char long_path[200] = "/";
  memset(long_path + 1, 'a', sizeof long_path - 2);
  setenv("TMPDIR", long_path, true);
  link_ends l;
  set_up(&l, HMP_MONITOR);
  struct stat status;
  ck_assert(stat(l.folder, &status) == 0 && (status.st_mode & 0777) == 0700);
  tear_down(&l);
}

TEST_EACH(messages_arrive_in_order_and_bad_ones_are_refused, 2) {
  link_ends l;
  set_up(&l, HMP_MONITOR);
  dial(&l, test_case ? &l.key : NULL);
  FILE *log = fopen("log", "we");
  hmp_log_to(log);
  Hmp__Credit credit = HMP__CREDIT__INIT;
  Hmp__Envelope other_version = *HMP_ENVELOPE(CREDIT, credit, &credit);
  other_version.wire_version = 99;
  hmp_send(l.client, NULL, &other_version);
  hmp_send_packed(l.client, NULL, "not a message", 13);
  hmp_send_packed(l.client, NULL, (char[1001]){}, 1001);
  hmp_sender from;
  for (credit.stored = 1; credit.stored <= 100; credit.stored++) {
    ck_assert(hmp_send(l.client, NULL, HMP_ENVELOPE(CREDIT, credit, &credit)) == HMP_SENT);
    hmp_send(l.server, &from.peer, await(l.server_node, l.server, &from));
    if (credit.stored == 1)
      assert_contains(await(l.client_node, l.client, NULL)->refusal->reason,
                      "wire version 1, and the client version 99");
    ck_assert_uint_eq(await(l.client_node, l.client, NULL)->credit->stored, credit.stored);
  }
  ck_assert_uint_eq(hmp_socket_counts(l.server).refused_messages, 3);
  hmp_send(l.server, &from.peer, &other_version);
  const Hmp__Envelope *foreign = await(l.client_node, l.client, NULL);
  ck_assert(foreign->wire_version == 99 && foreign->body_case == HMP__ENVELOPE__BODY__NOT_SET);
  fclose(log);
  tear_down(&l);
}

TEST_EACH(each_key_file_has_its_own_rights, HMP_RIGHTS_COUNT) {
  link_ends l;
  set_up(&l, HMP_ACTOR);
  assert_ok(hmp_keys_write(&l.key, "keys", &test_error));
  const hmp_path path = hmp_key_path("keys", test_case);
  struct stat status;
  ck_assert(stat(path.text, &status) == 0 && (status.st_mode & 0777) == 0600);
  char *text = test_read(path.text);
  for (int higher = test_case + 1; higher < HMP_RIGHTS_COUNT; higher++)
    ck_assert_ptr_null(strstr(text, l.key.secrets[higher].text));
  free(text);
  hmp_key key;
  assert_ok(hmp_key_read(&key, path.text, test_case, &test_error));
  dial(&l, &key);
  hmp_send_text(l.client, NULL, "hello");
  hmp_sender from;
  if (test_case == HMP_MONITOR) {
    while (!hmp_socket_is_denied(l.client) || !hmp_socket_counts(l.server).refused_connections) {
      hmp_node_wait(l.server_node, 0.01);
      hmp_node_wait(l.client_node, 0.01);
      ck_assert_ptr_null(hmp_receive(l.server, &from));
    }
  } else {
    ck_assert_uint_eq(await(l.server_node, l.server, &from)->text.len, 5);
    ck_assert(from.rights == (hmp_rights)test_case && !strcmp(from.ip, "127.0.0.1"));
  }
  tear_down(&l);
}

TEST(a_client_that_does_not_read_fills_only_its_own_short_queue) {
  link_ends l;
  set_up(&l, HMP_MONITOR);
  dial(&l, NULL);
  hmp_send_text(l.client, NULL, "hello");
  hmp_sender from;
  await(l.server_node, l.server, &from);
  static const char block[1 << 20];
  int sent = 0;
  for (int i = 0; i < 200; i++, hmp_node_wait(l.server_node, 0.001))
    sent += hmp_send_packed(l.server, &from.peer, block, sizeof block) == HMP_SENT;
  ck_assert_int_lt(sent, 70);
  hmp_socket_close(l.client);
  while (hmp_send_text(l.server, &from.peer, "there?") != HMP_PEER_GONE) {
    hmp_node_wait(l.server_node, 0.01);
    hmp_receive(l.server, &(hmp_sender){});
  }
  tear_down(&l);
}

TEST(addresses_are_checked_and_normalised) {
  static const char *const GOOD[][2] = {
      {"*:80", "0.0.0.0:80"}, {"[::1]:07", "[::1]:7"}, {"Node-7.lab:0", "Node-7.lab:0"}};
  static const char *const BAD[] = {"",        ":1",    "a:",    "a:1x", "a:-1",
                                    "a:65536", "::1:5", "a b:1", "/a:1"};
  hmp_address address;
  for (int i = 0; i < HMP_LENGTH(GOOD); i++) {
    assert_ok(hmp_address_parse(&address, GOOD[i][0], &test_error));
    ck_assert_str_eq(address.text, GOOD[i][1]);
  }
  for (int i = 0; i < HMP_LENGTH(BAD); i++)
    assert_fails(hmp_address_parse(&address, BAD[i], &test_error), BAD[i]);
}

TEST(unknown_fields_cannot_inflate_memory) {
  static uint8_t bytes[1 << 20] = {0x08, HMP_WIRE_VERSION};
  for (size_t i = 2; i < sizeof bytes; i += 2) bytes[i] = 15 << 3;
  hmp_decoder decoder = {};
  ck_assert_ptr_nonnull(hmp_decode(&decoder, &hmp__envelope__descriptor, bytes, 20));
  ck_assert_ptr_null(hmp_decode(&decoder, &hmp__envelope__descriptor, bytes, sizeof bytes));
  ck_assert_uint_lt(decoder.capacity, 2 * sizeof bytes);
  hmp_decoder_free(&decoder);
}
