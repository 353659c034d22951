# The rows of results/tables/replication.csv.
#
#   corpus     one name, or a list for a claim each; `{corpus}` in `claim` is filled in
#   table, where, column
#              the measured value: `column` of the one row of `table` that matches `where`
#   minus, over
#              subtract, or divide by, the value of the row that differs in these columns
#   published, tolerance
#              the claim agrees if the measured value is within `tolerance` of `published`
#   better     `higher` or `lower`: any value on that side agrees too
#   checked    false if the target `replicate` may pass although the claim differs

# Classification
- &classifier
  claim: 20 Newsgroups, multinomial accuracy
  corpus: 20news
  table: accuracy
  where: {model: multinomial}
  column: accuracy
  published: 0.853
  tolerance: 0.01
  note: Madsen, Kauchak and Elkan (2005).
- <<: *classifier
  claim: 20 Newsgroups, DCM accuracy
  where: {model: dcm}
  published: 0.890
- &sector
  <<: *classifier
  claim: Industry Sector, multinomial accuracy
  corpus: industry-sector
  published: 0.600
  checked: false
  note: >-
    Madsen, Kauchak and Elkan (2005), on 104 classes and 9,555 pages; corpora.csv has this copy's
    shape. Compared but not checked, as editions differ and this protocol has never been run on one.
- <<: *sector
  claim: Industry Sector, DCM accuracy
  where: {model: dcm}
  published: 0.806
- &on-par
  <<: *classifier
  claim: "On par with discriminative classifiers: dcm minus svm accuracy, {corpus}"
  corpus: [20news, 20news-cardoso, r8, r52]
  where: {model: dcm}
  minus: {model: svm}
  published: 0
  better: higher
  checked: false
  note: The claim gives no figure; it is read here as at most one point behind a linear SVM.
- <<: *on-par
  claim: "On par with discriminative classifiers: dcm-discriminative minus svm accuracy, {corpus}"
  where: {model: dcm-discriminative}
  note: The same claim for this project's discriminatively trained DCM, not the published one.

# Burstiness
- &clinton
  claim: "Burstiness: a political document has Clinton once"
  corpus: 20news
  table: word_repeats
  where: {word: clinton, label: talk.politics.misc}
  column: once
  published: 0.12
  tolerance: 0.01
  checked: false
  note: Only a comparison. The published corpus is not named; this is talk.politics.misc.
- <<: *clinton
  claim: "Burstiness: a political document has Clinton twice"
  column: twice
  published: 0.05
- <<: *clinton
  claim: "Burstiness: Clinton twice, as independence predicts"
  column: independent
  published: 0.0144
  tolerance: 0.003
- claim: "The DCM captures burstiness: its perplexity over the add-one multinomial's, 20news"
  corpus: 20news
  table: class_perplexity
  where: {model: dcm}
  column: ratio
  published: 0.5
  tolerance: 0
  better: lower
  note: The claim gives no figure; it is read here as at most half.

# Language models
- &kenlm
  claim: Penn Treebank, modified-kneser-ney 5-gram perplexity
  corpus: ptb
  table: perplexity
  where: {method: modified-kneser-ney, order: 5}
  column: perplexity
  published: 141.19
  tolerance: 0.01
  note: Mikolov prints 141.2; the second decimal is KenLM's.
- &other
  <<: *kenlm
  claim: Penn Treebank, modified-kneser-ney 3-gram perplexity
  where: {method: modified-kneser-ney, order: 3}
  published: 148.28
  note: Not a published figure, but that of an independent implementation.
- <<: *other
  claim: Penn Treebank, modified-kneser-ney 2-gram perplexity
  where: {method: modified-kneser-ney, order: 2}
  published: 185.705
- <<: *other
  claim: Penn Treebank, modified-kneser-ney 4-gram perplexity
  where: {method: modified-kneser-ney, order: 4}
  published: 142.72
- <<: *other
  claim: Penn Treebank, additive 2-gram perplexity
  where: {method: additive, order: 2}
  published: 824.03
- <<: *other
  claim: Penn Treebank, additive 3-gram perplexity
  where: {method: additive, order: 3}
  published: 3307.92
- <<: *other
  claim: Penn Treebank, witten-bell 2-gram perplexity
  where: {method: witten-bell, order: 2}
  published: 199.84
- <<: *other
  claim: Penn Treebank, witten-bell 3-gram perplexity
  where: {method: witten-bell, order: 3}
  published: 186.31
- <<: *other
  claim: Penn Treebank, absolute 2-gram perplexity
  where: {method: absolute, order: 2}
  published: 195.27
- <<: *other
  claim: Penn Treebank, absolute 3-gram perplexity
  where: {method: absolute, order: 3}
  published: 166.49
- <<: *other
  claim: Penn Treebank, kneser-ney 2-gram perplexity
  where: {method: kneser-ney, order: 2}
  published: 186.8
- <<: *other
  claim: Penn Treebank, kneser-ney 3-gram perplexity
  where: {method: kneser-ney, order: 3}
  published: 150.6
- <<: *other
  claim: Brown, modified-kneser-ney 3-gram perplexity
  corpus: brown
  where: {method: modified-kneser-ney, order: 3}
  published: 232.26
- <<: *other
  claim: Brown, modified-kneser-ney 5-gram perplexity
  corpus: brown
  where: {method: modified-kneser-ney, order: 5}
  published: 230.13

# Classic experiments
- &markov
  claim: Markov 1913, vowels
  corpus: onegin
  table: markov
  where: {statistic: vowels}
  column: measured
  published: 8638
  tolerance: 5
  note: In the first 20,000 letters of Eugene Onegin.
- <<: *markov
  claim: Markov 1913, consonants
  where: {statistic: consonants}
  published: 11362
- <<: *markov
  claim: Markov 1913, vowel pairs
  where: {statistic: vowel_pairs}
  published: 1104
- <<: *markov
  claim: Markov 1913, consonant pairs
  where: {statistic: consonant_pairs}
  published: 3827
- &chain
  <<: *markov
  claim: Markov 1913, P(vowel)
  where: {statistic: p_vowel}
  published: 0.43
  tolerance: 0.005
  note: To two decimals; a consonant has the rest.
- <<: *chain
  claim: Markov 1913, P(vowel | vowel)
  where: {statistic: p_vowel_after_vowel}
  published: 0.13
- <<: *chain
  claim: Markov 1913, P(vowel | consonant)
  where: {statistic: p_vowel_after_consonant}
  published: 0.66
- claim: "Pereira's aggregate bigram: log10 of Chomsky's sentence over its reversal"
  corpus: brown
  table: chomsky
  where: {model: aggregate-bigram}
  column: log10_ratio
  published: 5.3
  tolerance: 1
  checked: false
  note: Only a comparison, to a power of ten. Pereira (2000) used newspaper text; this is Brown.
