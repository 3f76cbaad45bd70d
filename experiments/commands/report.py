"""fedqa report"""

import argparse
from pathlib import Path

from experiments.commands.options import Commands


def register(commands: Commands) -> None:
    parser = commands.add_parser("report", help="redraw the pages and plots of a finished run")
    parser.add_argument("folder", type=Path, metavar="DIR", help="a run folder, or one client's folder")
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from fedqa.files import read_json
    from fedqa.report.client import write_client_report
    from fedqa.report.run import write_run_report
    from fedqa.report.terminal import print_summary

    folder = options.folder
    # In a deployment an owner has their own folder and not the run's.
    if (folder / "scores.json").exists():
        print(write_client_report(folder))
        return
    for scores in sorted(folder.glob("clients/*/scores.json")):
        write_client_report(scores.parent)
    write_run_report(folder)
    print_summary(read_json(folder / "summary.json"), folder)
