"""The `fedqa` command."""

import argparse
import io
import sys
from collections.abc import Sequence
from importlib import import_module

from fedqa.errors import InputError, RunError

COMMANDS = (
    "run",
    "compare",
    "evaluate",
    "report",
    "score",
    "data",
    "export",
    "predict",
    "chat",
    "rank",
    "ask",
    "join",
    "bench",
)


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="fedqa", description="Federated conversational question answering.")
    commands = parser.add_subparsers(title="commands", metavar="COMMAND", required=True)
    for name in COMMANDS:
        import_module(f"experiments.commands.{name}").register(commands)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a name may not fit the terminal's encoding
    try:
        options.execute(options)
    except InputError as error:
        print(f"fedqa: {error}", file=sys.stderr)
        return 2
    except (RunError, OSError) as error:
        print(f"fedqa: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print("fedqa: interrupted", file=sys.stderr)
        return 1
    return 0


if __name__ == "__main__":
    sys.exit(main())
