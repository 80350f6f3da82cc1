#include "common/names.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>

enum { LONGEST_COMPARED = 80 };

const char *hmp_name_in_array(const void *names, int index) {
  return ((const char *const *)names)[index];
}

static int fold(char letter) {
  return letter == '-' ? '_' : tolower((unsigned char)letter);
}

bool hmp_names_are_alike(const char *a, const char *b) {
  for (; *a && fold(*a) == fold(*b); a++) b++;
  return *a == *b;
}

// Levenshtein's distance, one row at a time.
static int distance(const char *typed, const char *name) {
  const int length = (int)strnlen(typed, LONGEST_COMPARED);
  int row[LONGEST_COMPARED + 1];
  for (int i = 0; i <= LONGEST_COMPARED; i++) row[i] = i;
  for (; *name; name++) {
    int diagonal = row[0]++;
    for (int i = 1; i <= length; i++) {
      const int replace = diagonal + (fold(typed[i - 1]) != fold(*name));
      const int insert_or_delete = 1 + HMP_MIN(row[i], row[i - 1]);
      diagonal = row[i];
      row[i] = HMP_MIN(replace, insert_or_delete);
    }
  }
  return row[length];
}

int hmp_name_find(const char *typed, const char *noun, hmp_name_at *name_at, const void *names,
                  hmp_error *error) {
  for (int index = 0; name_at(names, index); index++)
    if (hmp_names_are_alike(typed, name_at(names, index))) return index;
  const char *nearest = "";
  int least = INT_MAX;
  for (int index = 0; name_at(names, index); index++) {
    const char *name = name_at(names, index);
    int edits = distance(typed, name);

    if (strlen(typed) > 3 && strcasestr(name, typed)) edits = 1;  // a part of the name
    if (edits < least) {
      least = edits;
      nearest = name;
    }
  }
  hmp_error_set(error, "unknown %s '%.80s'; did you mean '%s'?", noun, typed, nearest);
  return -1;
}
