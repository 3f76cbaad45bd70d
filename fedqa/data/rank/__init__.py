"""Questions with candidate answers, from tables of labelled candidates and from FAQs."""
