"""fedqa report"""

import argparse
from pathlib import Path

from experiments.commands.options import Commands, add_cost_options
from fedqa.errors import InputError


def register(commands: Commands) -> None:
    parser = commands.add_parser("report", help="redraw the pages and plots of a finished run or comparison")
    parser.add_argument(
        "folder",
        type=Path,
        metavar="DIR",
        help="the folder of a run, of one of its clients, or of a comparison",
    )
    add_cost_options(parser)
    parser.set_defaults(execute=execute)


def execute(options: argparse.Namespace) -> None:
    from fedqa.files import read_json
    from fedqa.report.client import write_client_report
    from fedqa.report.comparison.report import redraw_comparison
    from fedqa.report.comparison.terminal import print_comparison
    from fedqa.report.run import write_run_report
    from fedqa.report.terminal import print_summary

    folder = options.folder
    if (folder / "comparison.json").exists():
        print_comparison(redraw_comparison(folder, options.target, options.bandwidth), folder)
        return
    if options.target is not None or options.bandwidth is not None:
        raise InputError(
            f"--target and --bandwidth are for a comparison, and {folder} has no comparison.json"
        )
    # In a deployment an owner has their own folder and not the run's.
    if (folder / "scores.json").exists():
        print(write_client_report(folder))
        return
    pages = [write_client_report(scores.parent) for scores in sorted(folder.glob("clients/*/scores.json"))]
    if pages and not (folder / "config.toml").exists():  # a site's, with none of the server's results
        print(*pages, sep="\n")
        return
    write_run_report(folder)
    print_summary(read_json(folder / "summary.json"), folder)
