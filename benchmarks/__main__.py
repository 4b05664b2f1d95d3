import tempfile
from argparse import ArgumentParser
from importlib import import_module
from pathlib import Path

from benchmarks.projects import Projects

BENCHMARKS = (
    "views",
    "large_views",
    "choosing",
    "calls",
    "load",
    "importing",
    "scale",
    "clusters",
    "evaluating",
    "forecasts",
    "commands",
    "screens",
)


def main() -> None:
    parser = ArgumentParser("python -m benchmarks")
    parser.add_argument("names", nargs="*", metavar="NAME", help=f"of {', '.join(BENCHMARKS)}; all if none")
    parser.add_argument("--site", type=Path, help="a site folder to use as the medium site")
    parser.add_argument("--keep", type=Path, help="keep the sites in this folder, for the next run")
    arguments = parser.parse_args()
    if unknown := set(arguments.names) - set(BENCHMARKS):
        parser.error(f"there is no benchmark {unknown.pop()}")
    with tempfile.TemporaryDirectory() as scratch:
        projects = Projects((arguments.keep or Path(scratch)).resolve(), arguments.site)
        for name in arguments.names or BENCHMARKS:
            benchmark = import_module(f"benchmarks.{name}")
            print(f"\n{benchmark.__doc__}", flush=True)
            benchmark.run(projects)


if __name__ == "__main__":
    main()
