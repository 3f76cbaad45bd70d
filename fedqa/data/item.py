"""What splits, partitions and clients know of any task's data."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import ClassVar, Generic, Protocol, TypeVar


class Item(Protocol):
    """A dialogue, or a question that stands alone."""

    unit: ClassVar[str]
    """What `group` is, for messages."""
    countable: ClassVar[str]
    """What a question needs for `counts`, for messages."""

    @property
    def id(self) -> str: ...

    @property
    def fields(self) -> Mapping[str, str]:
        """What a partition can go by, such as "domain"."""

    @property
    def group(self) -> str:
        """Items with the same text, white space aside, stay with one client and in one split."""

    @property
    def size(self) -> int:
        """Its number of questions."""

    @property
    def counts(self) -> bool:
        """Whether it can enter a mean score."""

    def content(self) -> bytes:
        """All that is trained on or scored against, for the data's hash."""


AnyItem = TypeVar("AnyItem", bound=Item)


@dataclass(frozen=True)
class Shard(Generic[AnyItem]):
    """One client's items. `name` is safe to use as a folder's name on every system."""

    name: str
    train: tuple[AnyItem, ...]
    val: tuple[AnyItem, ...]
    test: tuple[AnyItem, ...]

    @property
    def items(self) -> tuple[AnyItem, ...]:
        return (*self.train, *self.val, *self.test)

    def count_turns(self) -> dict[str, int]:
        splits = {"train": self.train, "val": self.val, "test": self.test}
        return {name: sum(item.size for item in split) for name, split in splits.items()}
