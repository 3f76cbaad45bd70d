"""BiDAF's layers. With d = `bidaf.hidden`, each BiLSTM gives a token 2d numbers."""

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.functional import embedding

from fedqa.model.bidaf.batching import MATCHES, Group, Side
from fedqa.model.bidaf.lexicon import Entries
from fedqa.systems.bidaf import BidafSettings

LETTER_WIDTH, FILTER_LETTERS = 8, 5
HIGHWAY_LAYERS = 2
MATCH_GAIN = 4
"""Lets three match features be heard among a word's 2d others."""


def drop(x: Tensor, rate: float) -> Tensor:
    """One mask for all the tokens of an input (Gal and Ghahramani 2016), which costs a fraction to draw."""
    if not rate:
        return x
    kept = torch.rand(len(x), *[1] * (x.dim() - 2), x.shape[-1], device=x.device) >= rate
    return x * (kept / (1 - rate)).to(x.dtype)


class Words(nn.Module):
    """A word's frozen vector and its character CNN, through a highway network: [words, 2d]."""

    def __init__(self, vector_width: int, hidden: int) -> None:
        super().__init__()
        self.letters = nn.Embedding(256, LETTER_WIDTH)
        self.filters = nn.Linear(LETTER_WIDTH * FILTER_LETTERS, hidden)
        self.vector = nn.Linear(vector_width, hidden)
        self.highway = nn.ModuleList(nn.Linear(2 * hidden, 4 * hidden) for _ in range(HIGHWAY_LAYERS))
        self.norm = nn.LayerNorm(2 * hidden)

    def forward(self, entries: Entries, rate: float) -> Tensor:
        vectors = torch.from_numpy(entries.vectors).to(self.vector.weight)
        letters = self.letters(torch.from_numpy(entries.spellings).to(vectors.device))
        # A convolution as one product: oneDNN would compile a Conv1d anew for each number of words.
        runs = letters.flatten(1).unfold(1, LETTER_WIDTH * FILTER_LETTERS, LETTER_WIDTH)
        x = torch.cat([self.vector(drop(vectors, rate)), self.filters(runs).max(1).values.relu()], -1)
        for layer in self.highway:
            change, gate = layer(x).chunk(2, -1)
            x = torch.lerp(x, change.relu(), gate.sigmoid())
        return self.norm(x)


class BiLstm(nn.Module):
    """Reads padded inputs as if each were alone, and gives 0 on the padding.

    Packing would do that too, but leaves oneDNN's fast path. An LSTM without a bias stays at 0 while its
    input is 0, so padding is zeroed and the bias is the weight of one more input, which is 1 on a token.
    """

    def __init__(self, inputs: int, hidden: int) -> None:
        super().__init__()
        self.lstm = nn.LSTM(inputs + 1, hidden, bias=False, batch_first=True, bidirectional=True)

    def forward(self, parts: Sequence[Tensor], real: Tensor, rate: float) -> Tensor:
        """`parts` are [inputs, length, any] and 0 on padding; `real` is [inputs, length, 1]."""
        return self.lstm(torch.cat([*(drop(part, rate) for part in parts), real], -1))[0] * real


class Attention(nn.Module):
    """From the passage's h and the question's u, G = [h; ũ; h∘ũ; h∘h̃]:

    S[t, j] = w · [h_t; u_j; h_t∘u_j]
    ũ_t = Σ_j softmax_j(S[t, j]) u_j          passage to question
    h̃   = Σ_t softmax_t(max_j S[t, j]) h_t    question to passage
    """

    def __init__(self, width: int) -> None:
        super().__init__()
        self.similarity = nn.Linear(3 * width, 1, bias=False)

    def forward(self, h: Tensor, u: Tensor, real_h: Tensor, real_u: Tensor) -> list[Tensor]:
        of_h, of_u, of_both = self.similarity.weight[0].chunk(3)
        # The question's padding is finite, as it may be all there is. A passage has its first token.
        of_question = (u * of_u).sum(-1, keepdim=True).float().masked_fill(real_u == 0, -1e9)
        # Multiplied out, so that nothing has the size [passage, question, width].
        similarity = (h @ (u * of_both + of_h).mT).float() + of_question.mT
        asked = similarity.softmax(-1).to(h.dtype) @ u * real_h
        best = similarity.amax(-1, keepdim=True).masked_fill(real_h == 0, -torch.inf)
        return [h, asked, h * asked, h * (best.softmax(1).to(h.dtype).mT @ h)]


class Network(nn.Module):
    def __init__(self, settings: BidafSettings, vector_width: int) -> None:
        super().__init__()
        d, self._matches = settings.hidden, settings.matches
        self.width = 12 * d
        self.words = Words(vector_width, d)
        self.context = BiLstm(2 * d + MATCHES * settings.matches, d)
        self.attention = Attention(2 * d)
        self.modelling = nn.ModuleList([BiLstm(8 * d, d), BiLstm(2 * d, d)])
        self.end = BiLstm(2 * d, d)

    def forward(self, entries: Entries, groups: Sequence[Group], rate: float) -> list[tuple[Tensor, Tensor]]:
        """For each group, its questions' u [inputs, length, 2d] and its passages' [G; M; M²] [.., 12d]."""
        words = self.words(entries, rate)
        words = torch.cat([torch.zeros_like(words[:1]), words])
        return [self._read(words, group, rate) for group in groups]

    def _read(self, words: Tensor, group: Group, rate: float) -> tuple[Tensor, Tensor]:
        (u, real_u), (h, real) = (
            self._in_context(words, side, rate) for side in (group.question, group.passage)
        )
        m = g = self.attention(h, u, real, real_u)
        for layer in self.modelling:
            m = [layer(m, real, rate)]
        return u, drop(torch.cat([*g, *m, self.end(m, real, rate)], -1), rate)

    def _in_context(self, words: Tensor, side: Side, rate: float) -> tuple[Tensor, Tensor]:
        parts = [drop(embedding(torch.from_numpy(side.words + 1).to(words.device), words), rate)]
        if self._matches:
            parts.append(torch.from_numpy(side.matches * MATCH_GAIN).to(words))
        real = torch.from_numpy(side.words[..., np.newaxis] >= 0).to(words)
        return self.context(parts, real, 0), real
