# How far a run's tables may be from results/reference/. On one machine they are identical; on
# another, rounding in BLAS and the processor can move an iterative fit, and so a few documents.
#
# A number may be off by `absolute` plus `relative` times its reference value. Text must be equal.
#
#   columns   an absolute tolerance for single columns
#   rows      a relative tolerance for the rows that hold a name, in which * is any text
#   ignore    columns that are not compared
#   skip      the table must exist, but is not compared
#   needs     a corpus without which the table is not made
#   extra     the table is made only by the target `extras`

default: {relative: 1.0e-4, absolute: 1.0e-6}

tables:
  accuracy: &classifiers
    columns:
      accuracy: 0.002
      sd: 0.001
      low: 0.003
      high: 0.003
      micro_f1: 0.002
      # One document of a rare class moves this.
      macro_f1: 0.02
      log_loss: 0.005
      calibration_error: 0.005
  accuracy_folds: *classifiers
  sweep: *classifiers
  accuracy_by_length: {columns: {accuracy: 0.005, sd: 0.002}}
  # One document can halve a p-value; tests/evaluation checks the tests themselves.
  significance: {columns: {difference: 0.004}, ignore: [statistic, p, p_holm]}
  # One document can add or remove a row. accuracy.csv holds the summaries of these two.
  calibration: {skip: true}
  confusion: {skip: true}
  # The claims themselves are checked apart from the reference.
  replication: {columns: {measured: 0.004}, ignore: [status, note]}
  # Annealing can turn one rounding error into other clusters.
  clustering: {columns: {nmi: 0.04, lowest: 0.06, highest: 0.06}}
  # Word vectors are learnt in single precision, which rounds differently between processors.
  similarity: {columns: {precision: 0.003, difference: 0.003, low: 0.003, high: 0.003}}
  # One rounding error can give the adaptive model another tree of words.
  adaptive: {relative: 0.02}
  perplexity: &perplexity {rows: {adaptive*: 0.02}}
  perplexity_sweep: *perplexity
  # The same 2% of perplexity is 0.03 bits, which is up to 4% of a difference.
  perplexity_differences: {rows: {adaptive*: 0.04}}
  ablation: {relative: 0.02, extra: true}
  markov: {needs: onegin}
  shannon: {needs: brown, columns: {bits_per_character: 0.002}}
  # The smoothed models are tuned by iteration.
  chomsky: &chomsky {needs: brown, absolute: 0.003}
  chomsky_runs: *chomsky
  good_sentences: {relative: 1.0e-3, absolute: 0.002}
