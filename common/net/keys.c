#include "common/net/keys.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zmq.h>

enum { FORMAT = 1 };

const char *const hmp_rights_names[HMP_RIGHTS_COUNT] = {"monitor", "actor", "owner"};

hmp_key hmp_key_new(void) {
  hmp_key key = {.rights = HMP_OWNER};
  // The last public key, the owner's, stays.
  for (int rights = 0; rights < HMP_RIGHTS_COUNT; rights++)
    if (zmq_curve_keypair(key.server.text, key.secrets[rights].text) != 0) abort();
  return key;
}

hmp_z85 hmp_key_public(const hmp_key *key, hmp_rights rights) {
  hmp_z85 public = {};
  zmq_curve_public(public.text, key->secrets[rights].text);
  return public;
}

static bool take_z85(hmp_z85 *key, const json_t *value) {
  if (json_string_length(value) != sizeof key->text - 1) return false;
  memcpy(key->text, json_string_value(value), sizeof key->text);
  return zmq_z85_decode((uint8_t[32]){}, key->text) != NULL;
}

static bool unpack(hmp_key *key, const json_t *stored) {
  const json_t *lesser = json_object_get(stored, "lesser_secrets");
  if (json_integer_value(json_object_get(stored, "format")) != FORMAT ||
      json_array_size(lesser) > HMP_OWNER)
    return false;
  *key = (hmp_key){.rights = (hmp_rights)json_array_size(lesser)};
  for (size_t i = 0; i < key->rights; i++)
    if (!take_z85(&key->secrets[i], json_array_get(lesser, i))) return false;
  return take_z85(&key->secrets[key->rights], json_object_get(stored, "secret")) &&
         take_z85(&key->server, json_object_get(stored, "server_public"));
}

bool hmp_key_read(hmp_key *key, const char *path, hmp_rights needed, hmp_error *error) {
  json_t *stored = hmp_json_read(path, error);
  if (!stored) return false;
  const bool ok = unpack(key, stored);
  json_decref(stored);
  if (!ok) return HMP_FAIL(error, "%s: not a key file, or a damaged one", path);
  if (key->rights < needed && needed < HMP_RIGHTS_COUNT)
    return HMP_FAIL(error, "%s is the %s's key, and this needs the run's %s.key", path,
                    hmp_rights_names[key->rights], hmp_rights_names[needed]);
  struct stat status;
  if (stat(path, &status) == 0 && status.st_mode & S_IROTH)
    hmp_notice("warning: other users can read %s; mend that with chmod 600", path);
  return true;
}

static json_t *pack(const hmp_key *key, hmp_rights rights) {
  json_t *lesser = json_array();
  for (size_t i = 0; i < rights; i++)
    json_array_append_new(lesser, json_string(key->secrets[i].text));
  return json_pack("{si ss ss ss ss so}", "format", FORMAT, "rights", hmp_rights_names[rights],
                   "server_public", key->server.text, "public", hmp_key_public(key, rights).text,
                   "secret", key->secrets[rights].text, "lesser_secrets", lesser);
}

hmp_path hmp_key_path(const char *folder, hmp_rights rights) {
  char name[16];
  snprintf(name, sizeof name, "%s.key", hmp_rights_names[rights]);
  return hmp_path_in(folder, name);
}

bool hmp_keys_write(const hmp_key *key, const char *folder, hmp_error *error) {
  mkdir(folder, 0700);
  bool ok = hmp_make_folder(folder, error);
  for (int rights = 0; ok && rights < HMP_RIGHTS_COUNT; rights++)
    ok = hmp_json_write(hmp_key_path(folder, rights).text, pack(key, rights), 0600, error);
  return ok;
}
