"""Bidirectional attention flow (Seo et al. 2017), as a backbone of the reading task."""
