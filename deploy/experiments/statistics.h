// Summaries of few runs, as in Agarwal et al., "Deep RL at the Edge of the Statistical Precipice".
#pragma once

// Runs of one task, which are resampled among themselves.
typedef struct {
  const double *values;
  int count;
} hmp_stratum;

typedef struct {
  int count;
  double mean;       // of the strata's means
  double iqm;        // the mean of the middle half of all values
  double low, high;  // its 95% interval by a stratified bootstrap; NaN if no stratum has two values
} hmp_summary;

// The same values always give the same interval.
hmp_summary hmp_summarize(const hmp_stratum *strata, int count);
