"""A child-sum Tree-LSTM over dependency parses (Tai et al. 2015; Athreya et al. 2021)."""
