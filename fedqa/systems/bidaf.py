"""Bidirectional attention flow (Seo et al. 2017)."""

from fedqa.section import Section
from fedqa.systems.declaration import Scratch


class BidafSettings(Section):
    pass


BIDAF = Scratch("bidaf", "reading")
