"""fedqa predict"""

import argparse
import json
import sys
from pathlib import Path
from statistics import fmean

from experiments.commands.options import Commands, add_column_option, add_reader_options
from fedqa.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("predict", help="answer a file's questions with an exported model")
    parser.add_argument("model", type=Path, metavar="MODEL", help="an exported model")
    parser.add_argument(
        "file",
        type=Path,
        metavar="FILE",
        help="questions, as the model's task reads them; answers are optional",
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

    from experiments.export import exported_task
    from experiments.reading_only import require_reading
    from fedqa.data.notes import left_out
    from fedqa.data.sources import read_file
    from fedqa.experiment import parse_changes
    from fedqa.files import write_atomically
    from fedqa.report.formats import capital, counted
    from fedqa.scores.submission import submission_text
    from fedqa.systems import SYSTEMS
    from fedqa.tasks import exported_class

    task = exported_task(options.model)
    if options.format == "submission":
        require_reading(task, "--format submission", "leave it out, and `fedqa predict` writes JSON Lines")
    file = read_file(task, options.file, parse_changes(options.column), need_answers=False)
    for cause in left_out(file.notes):
        print(f"{options.file}: not answered: {cause}", file=sys.stderr)
    items = file.dialogues
    if options.out and options.out.exists() and (options.out.is_dir() or options.out.samefile(options.file)):
        raise InputError(f"--out {options.out} is a folder or the file of questions; name another file")
    total, noun = sum(item.size for item in items), "turn" if task == "reading" else "question"
    model = exported_class(task).load(options.model, options.device, plugins=options.plugin)
    rows = list(tqdm(model.answer_all(items), total=total, unit=noun, leave=False, disable=None))
    if options.format == "submission":
        text = submission_text(items[0].benchmark, rows)
    else:
        text = "".join(json.dumps(row) + "\n" for row in rows)
    if options.out:
        write_atomically(options.out, text)
    else:
        sys.stdout.write(text)
    report = f"Answered {counted(total, noun)}."
    if scored := [row for row in rows if row.get("counted")]:
        labels = {"f1": "F1"} if task == "reading" else SYSTEMS[task].scores
        means = ", ".join(f"{label} {fmean(row[key] for row in scored):.1f}" for key, label in labels.items())
        report += f" {capital(means)} on {len(scored):,}{', with its own history' * (task == 'reading')}."
    print(report, file=sys.stderr)
