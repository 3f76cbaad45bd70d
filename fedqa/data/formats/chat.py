"""Chat logs: each user message is a question, and the assistant's reply is its answer."""

from collections.abc import Iterator
from itertools import groupby
from typing import Annotated, Any

from pydantic import AliasChoices, BaseModel, BeforeValidator, Field

from fedqa.data.columns import Columns
from fedqa.data.containers.record import Record
from fedqa.data.drafts import Draft, DraftTurn, StatedAnswer
from fedqa.data.formats.shapes import as_text, parse, plain_fields

_MESSAGE_KEYS = ("messages", "conversation", "conversations")
_USER = ("user", "human")
_ASSISTANT = ("assistant", "gpt", "bot", "model", "agent")


def _joined_parts(content: Any) -> str:
    parts = content if isinstance(content, list) else [content]
    return "\n".join(as_text(part.get("text") if isinstance(part, dict) else part) for part in parts)


_Content = Annotated[str, BeforeValidator(_joined_parts)]


class _Message(BaseModel):
    role: str = Field(validation_alias=AliasChoices("role", "from"))
    content: _Content = Field("", validation_alias=AliasChoices("content", "value", "text"))
    context: _Content = ""


class _Chat(BaseModel):
    messages: list[_Message] = Field(validation_alias=AliasChoices(*_MESSAGE_KEYS))
    passage: _Content = ""


def is_chat(record: Record) -> bool:
    return any(isinstance(record.values.get(key), list | dict) for key in _MESSAGE_KEYS)


def chat_drafts(record: Record, number: int, columns: Columns) -> Iterator[Draft]:
    """The passage is the latest message's `context`, or else the record's, or else the system message."""
    values = dict(record.values)
    if isinstance(values.get("conversation"), dict):
        values |= values.pop("conversation")
    names = columns.match([key for key in values if key not in _MESSAGE_KEYS])
    plain = {column: values[name] for column, name in names.items()}
    chat = parse(_Chat, values | {"passage": plain.get("passage")}, record.place)
    fields = plain_fields(values | plain)
    name = fields.get("dialogue") or fields.get("id") or str(number)
    passage = chat.passage or next((m.content for m in chat.messages if m.role.lower() == "system"), "")

    turns: list[DraftTurn] = []
    passages: dict[str, str] = {}
    for position, message in enumerate(chat.messages, 1):
        passage = message.context or passage
        if message.role.lower() in _USER:
            place = f"{record.place} message {position}"
            turns.append(DraftTurn(f"{name}-{len(turns) + 1}", place, message.content, []))
        elif message.role.lower() in _ASSISTANT and turns and message.content:
            turns[-1].answers = [StatedAnswer(message.content)]  # the last of several replies is the answer
        else:
            continue
        passages[turns[-1].id] = passage
    if not turns:
        fault = "the chat has no message from the user"
        yield Draft(name, passage, [DraftTurn(name, record.place, "", [], fault=fault)], fields=fields)
    for passage, its_turns in groupby(turns, key=lambda turn: passages[turn.id]):
        yield Draft(name, passage, list(its_turns), fields=fields)
