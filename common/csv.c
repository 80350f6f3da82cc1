#include "common/csv.h"

#include <math.h>
#include <string.h>

void hmp_csv_text(FILE *out, const char *before, const char *text) {
  const char first = text[strspn(text, " \t\r\n")];
  const bool formula = first && strchr("=+-@", first);
  const char *quote = formula || strpbrk(text, "\",;\t\r\n") ? "\"" : "";
  fprintf(out, "%s%s%s", before, quote, formula ? "'" : "");
  for (; *text; text++) *text == '"' ? fputs("\"\"", out) : fputc(*text, out);
  fputs(quote, out);
}

void hmp_csv_number(FILE *out, const char *before, double value) {
  fputs(before, out);
  if (isfinite(value))
    fprintf(out, "%.*g", fabs(value) < 1e16 && value == floor(value) ? 16 : 7, value);
}
