import click

from upcard.cli.lazy import LazyGroup

SUMMARIES = {
    "demo": "Deal rounds on a simulated table, with a real controller and broker.",
    "play": "Deal and play on a simulated felt in the browser.",
    "run": "Play a scenario file and check what it expects.",
    "matrix": "Measure which rig catches which mistake.",
    "handling": "Measure the check of the deal against untidy people.",
    "leads": "Measure the search for leads against honest players and cheats.",
    "serve": "Run only the simulated devices, and print their ports.",
    "soak": "Run a floor of tables under injected faults.",
    "crash": "Kill real controller and pool processes, and check that nothing is lost.",
    "day": "Kill an office and cut its network all day, and check it to the cent.",
    "bench": "Measure speed and size against a bare pipeline.",
}


@click.group(cls=LazyGroup, package="upcard_sim.cli", summaries=SUMMARIES)
@click.version_option(package_name="upcard")
def main() -> None:
    """Simulate a table, down to the bytes that its devices send."""
