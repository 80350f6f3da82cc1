#include "deploy/monitor/page.h"

#include <stdlib.h>

#include "common/policy/policy_file.h"

// clang-format off
static const unsigned char HEAD[] = {
#embed "web/head.html"
, 0};
static const unsigned char STYLE[] = {
#embed <dist/uPlot.min.css>
,
#embed "web/style.css"
, 0};
static const unsigned char SCRIPT[] = {
'/', '*',
#embed <LICENSE>
, '*', '/',
#embed <dist/uPlot.iife.min.js>
,
#embed "web/charts.js"
,
#embed "web/runs.js"
,
#embed "web/dashboard.js"
,
#embed "web/report.js"
,
#embed "web/sweep.js"
, 0};
// clang-format on

char *hmp_page(json_t *data, const char *view) {
  json_t *colours = json_array();
  for (int m = 0; m < HMP_MAX_COMPONENTS; m++)
    json_array_append_new(colours, json_sprintf("#%06x", hmp_component_colour(m)));
  json_object_set_new(data, "colours", colours);
  char *text = json_dumps(data, JSON_COMPACT | JSON_REAL_PRECISION(7));
  char *page = NULL;
  FILE *out = open_memstream(&page, &(size_t){});
  fprintf(out, "%s<style>%s</style>\n<body><script type=\"application/json\" id=\"data\">", HEAD,
          STYLE);
  // Users' text must not end the element.
  for (const char *c = text; *c; c++) *c == '<' ? fputs("\\u003c", out) : fputc(*c, out);
  fprintf(out, "</script>\n<script>%s\n%s();</script>\n</body>\n</html>\n", SCRIPT, view);
  fclose(out);
  free(text);
  json_decref(data);
  return page;
}
