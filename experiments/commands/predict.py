"""fedqa predict"""

import argparse
import json
import sys
from pathlib import Path

from experiments.commands.options import Commands, add_column_option, add_reader_options
from fedqa.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("predict", help="answer a file's questions with an exported model")
    parser.add_argument("model", type=Path, metavar="MODEL", help="an exported model")
    parser.add_argument(
        "file", type=Path, metavar="FILE", help="passages and questions; answers are optional"
    )
    parser.add_argument("--out", type=Path, metavar="FILE", help="default: standard output")
    parser.add_argument(
        "--format",
        choices=["fedqa", "submission"],
        default="fedqa",
        help="JSON Lines as in a run folder (default), or what the file's benchmark takes",
    )
    add_column_option(parser)
    add_reader_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from tqdm import tqdm

    from fedqa.data.notes import describe
    from fedqa.data.read import read_dialogues
    from fedqa.experiment import parse_changes
    from fedqa.files import write_atomically
    from fedqa.reader import Reader
    from fedqa.scores.submission import submission_text

    file = read_dialogues(options.file, parse_changes(options.column), need_answers=False)
    for cause in (*describe(file.notes, "dropped", None), *describe(file.notes, "skipped", None)):
        print(f"{options.file}: not answered: {cause}", file=sys.stderr)
    dialogues = file.dialogues
    if options.out and options.out.exists() and (options.out.is_dir() or options.out.samefile(options.file)):
        raise InputError(f"--out {options.out} is a folder or the file of questions; name another file")
    total = sum(len(dialogue.turns) for dialogue in dialogues)
    answers = Reader.load(options.model, options.device, plugins=options.plugin).answer_all(dialogues)
    rows = list(tqdm(answers, total=total, unit="turn", leave=False, disable=None))
    if options.format == "submission":
        text = submission_text(dialogues[0].benchmark, rows)
    else:
        text = "".join(json.dumps(row) + "\n" for row in rows)
    if options.out:
        write_atomically(options.out, text)
    else:
        sys.stdout.write(text)
    scores = [row["f1"] for row in rows if row.get("counted")]
    scored = (
        f" F1 {sum(scores) / len(scores):.1f} on {len(scores):,}, with its own history." if scores else ""
    )
    print(f"Answered {total:,} turns.{scored}", file=sys.stderr)
