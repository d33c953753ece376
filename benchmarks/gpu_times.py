"""The CUDA backend's times beside cuCIM's and the CPU's, printed as Markdown as they come."""

import argparse
from collections.abc import Sequence

from gpuseg import available_backends

from . import peers, races
from .markdown import provenance
from .methods import gpuseg_on, runnable
from .report import STUDIES

ON_A_CARD = "host", "overheads", "kernels", "batches", "components", "objects"
"""The other studies spend minutes on the CPU."""


def main(arguments: Sequence[str] | None = None) -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.gpu_times", description=__doc__)
    parser.add_argument("--quick", action="store_true", help="small images, only to see that it runs")
    quick = parser.parse_args(arguments).quick

    ours = [gpuseg_on("cuda"), gpuseg_on("cuda", from_host=True)]
    if "native" in available_backends():
        ours.append(gpuseg_on("native"))
    methods, skipped = runnable([*ours, peers.CUCIM_CHAN_VESE, peers.CUCIM_MORPHOLOGICAL])
    print(provenance(parser.prog + " --quick" * quick, methods, skipped), flush=True)
    for race in races.RACES.values():
        print(f"\n### {race.title}\n\n{races.tabulate(list(races.run(race, methods, quick)))}", flush=True)
    for title, study in map(STUDIES.__getitem__, ON_A_CARD):
        print(f"\n### {title}\n\n{study(['cuda'], quick)}", flush=True)


if __name__ == "__main__":
    main()
