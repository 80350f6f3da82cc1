#include "common/record.h"

#include "common/nn/vector.h"
#include "proto/transitions.pb-c.h"

int64_t hmp_sequences_check(const Hmp__Sequences *sequences, hmp_sizes sizes, uint32_t longest) {
  size_t transitions = 0;
  for (size_t run = 0; run < sequences->n_lengths; run++) {
    if (sequences->lengths[run] == 0 || sequences->lengths[run] > longest) return -1;
    transitions += sequences->lengths[run];
  }
  if (sequences->n_records != (transitions + sequences->n_lengths) * hmp_record_size(sizes))
    return -1;
  for (size_t i = hmp_record_outcome(sizes) + HMP_DISCOUNT; i < sequences->n_records;
       i += hmp_record_size(sizes))
    if (sequences->records[i] < 0 || sequences->records[i] > 1) return -1;
  return hmp_all_within(sequences->records, sequences->n_records, HMP_LARGEST_VALUE)
             ? (int64_t)transitions
             : -1;
}
