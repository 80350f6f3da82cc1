samples_per_insert: 64
