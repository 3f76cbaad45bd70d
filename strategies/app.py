"""Flower's ServerApp: the round loop, over Flower's grid."""

from pathlib import Path

from flwr.app import Context
from flwr.serverapp import Grid, ServerApp

from fedqa.relay import Relay
from fedqa.report.terminal import print_summary
from fedqa.run_config import RunConfig
from strategies.loop import federate
from strategies.origin import check_relative_paths
from strategies.sites import SiteTransport, run_name
from strategies.transport import Transport

app = ServerApp()


@app.main()
def main(grid: Grid, context: Context) -> None:
    config = RunConfig.of(context.run_config)
    check_relative_paths(config)
    settings, folder = config.resolve()
    if config.sites:
        name = run_name(folder)
        print(f"waiting for {config.sites} sites, which keep this run as {name}", flush=True)
        sites = SiteTransport(grid, int(config.sites), name, settings.faults)
        print_summary(federate(sites.send, settings, folder), folder)
        return
    if "relay" not in context.run_config:
        # Flower has made as many actors as fit, and each one that gets a request loads a backbone.
        print_summary(federate(Transport(grid, settings.ray.workers).send, settings, folder), folder)
        return
    transport = Transport(grid, int(context.run_config["in-flight"]))
    with Relay(Path(str(context.run_config["relay"]))).reporting() as progress:
        federate(transport.send, settings, folder, progress)
