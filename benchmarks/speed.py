"""Prints blueprintgen's speed as ratios from one run, so that the machine cancels out.

    python benchmarks/speed.py [--xpk PYTHON]

PYTHON is an interpreter that has xpk 1.16.0. Times are the CPU time of whole processes, but for
those of the fleet, which are wall times.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

BLUEPRINTGEN = [str(Path(sys.executable).with_name("blueprintgen"))]
LIBRARIES = [sys.executable, "-c", "import cerberus, click, jinja2, ruamel.yaml"]
# The first is xpk's switch. The second lets a checkout keep its bytecode, as an installed copy has.
ENVIRONMENT = os.environ | {"TELEMETRY_ENABLED": "false", "PYTHONDONTWRITEBYTECODE": ""}
XPK = """
from xpk.core.blueprint.blueprint_generator import BlueprintGenerator
from xpk.core.capacity import CapacityType
from xpk.utils.versions import ReleaseChannel

BlueprintGenerator("out").generate_a4_blueprint(
    project_id="acme-ml", cluster_name="train", blueprint_name="train", region="us-central1",
    zone="us-central1-b", auth_cidr=["203.0.113.7/32"], cluster_version="1.35.0",
    system_node_pool_machine_type="e2-standard-16", release_channel=ReleaseChannel.REGULAR,
    reservation="block", capacity_type=CapacityType.RESERVATION,
)
"""
PRESETS = ("a4-slurm", "a3-ultra-gke", "g2-vm", "a3-mega-slurm")
# The largest blueprint among Cluster Toolkit v1.95.0's examples has under this many bytes.
LARGEST_EXAMPLE = 36_000
NETWORK_AND_VMS = """\
  - id: net{n}
    source: modules/network/vpc
    settings:
      network_name: net{n}
      subnetwork_name: net{n}
      network_address_range: 10.{high}.{low}.0/24
      default_primary_subnetwork_size: 0
  - id: vms{n}
    source: modules/compute/vm-instance
    use: [net{n}]
    settings: {{name_prefix: vms{n}, machine_type: g2-standard-8, disk_type: pd-balanced}}
"""
OBJECT = """\
---
apiVersion: v1
kind: ConfigMap
metadata:
  name: map{n}
  labels:
    app: site
data:
  number: "{n}"
"""
HEAD = """\
blueprint_name: large
vars: {project_id: acme-ml, deployment_name: large, region: us-central1, zone: us-central1-a}
deployment_groups:
- group: all
  modules:
"""


class Cost(NamedTuple):
    seconds: float
    mib: float


Job = Callable[[Path], list[str]]  # prepares an empty folder, and gives the command to run in it


def run(job: Job) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        command = job(Path(folder))
        quiet = subprocess.DEVNULL
        process = subprocess.Popen(
            command, cwd=folder, env=ENVIRONMENT, stdin=quiet, stdout=quiet, stderr=quiet
        )
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"exit status {process.returncode} from {command}")
    unit = 2**20 if sys.platform == "darwin" else 2**10
    return Cost(usage.ru_utime + usage.ru_stime, usage.ru_maxrss / unit)


def take_turns(jobs: list[Job], rounds: int) -> list[tuple[Cost, ...]]:
    """Each job's cost in every round. A busy spell hits them all."""
    return list(zip(*([run(job) for job in jobs] for _ in range(rounds)), strict=True))


def median(costs: tuple[Cost, ...]) -> Cost:
    return Cost(*map(statistics.median, zip(*costs, strict=True)))


def medians(jobs: list[Job], rounds: int) -> list[Cost]:
    return [median(costs) for costs in take_turns(jobs, rounds)]


def median_ratio(ours: tuple[Cost, ...], theirs: tuple[Cost, ...]) -> float:
    """Compares within each round, as a shared machine changes its speed between rounds."""
    return statistics.median(a.seconds / b.seconds for a, b in zip(ours, theirs, strict=True))


def clusters(count: int, *, neighbours: bool) -> Job:
    def job(folder: Path) -> list[str]:
        for n in range(count):
            spec = f"version: 1\npreset: {PRESETS[n % len(PRESETS)]}\nname: cluster{n}\n"
            if neighbours:
                spec += "network: {neighbours: ['../*/cluster.lock']}\n"
            (folder / str(n)).mkdir()
            (folder / str(n) / "cluster.yaml").write_text(spec)
        return [*BLUEPRINTGEN, "generate", "."]

    return job


def large_blueprint(times: int) -> Job:
    def job(folder: Path) -> list[str]:
        count = 1 + times * LARGEST_EXAMPLE // len(NETWORK_AND_VMS)
        modules = (NETWORK_AND_VMS.format(n=n, high=n // 256, low=n % 256) for n in range(count))
        (folder / "large.yaml").write_text(HEAD + "".join(modules))
        return [*BLUEPRINTGEN, "check", "large.yaml"]

    return job


def manifest(count: int) -> Job:
    def job(folder: Path) -> list[str]:
        (folder / "site.yaml").write_text("".join(OBJECT.format(n=n) for n in range(count)))
        spec = "version: 1\npreset: g2-gke\ngke: {manifests: [site.yaml]}\n"
        (folder / "cluster.yaml").write_text(spec)
        return [*BLUEPRINTGEN, "generate"]

    return job


def manifests() -> None:
    one, few, many = medians([manifest(count) for count in (1, 400, 4000)], 3)
    print(f"generate with a manifest: {few.seconds:.1f} s for 400 objects")
    print(f"  {many.seconds / few.seconds:.1f} x for 4,000")
    print(f"  {(many.seconds - one.seconds) / (few.seconds - one.seconds):.1f} x, start-up aside")


def one_blueprint(xpk: str | None) -> None:
    jobs: list[Job] = [lambda _: [*BLUEPRINTGEN, "new", "--preset", "a4-gke"], lambda _: LIBRARIES]
    jobs += [lambda _: [xpk, "-c", XPK]] if xpk else []
    medians(jobs, 1)  # Python and Jinja compile on the first run.
    ours, libraries, *theirs = take_turns(jobs, 101)
    print(f"new a4-gke: {median(ours).seconds:.3f} s and {median(ours).mib:.0f} MiB")
    print(f"  {median_ratio(ours, libraries):.2f} x importing the four libraries")
    for costs in theirs:
        seconds, mib = median(costs)
        print(f"  {median_ratio(ours, costs):.3f} x xpk ({seconds:.3f} s, {mib:.0f} MiB)")


def wall_seconds(command: list[str], folder: str, cores: set[int]) -> float:
    started = time.monotonic()
    subprocess.run(
        command,
        cwd=folder,
        env=ENVIRONMENT,
        capture_output=True,
        check=True,
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    return time.monotonic() - started


def fleet(count: int) -> None:
    """Wall times, on Linux."""
    first, second, *_ = sorted(os.sched_getaffinity(0))
    both, check = {first, second}, [*BLUEPRINTGEN, "generate", "--check", "."]
    git = ["git", "-c", "user.name=benchmark", "-c", "user.email=benchmark@example.com"]
    with tempfile.TemporaryDirectory() as folder:
        generate = clusters(count, neighbours=False)(Path(folder))
        for command in (
            generate,
            [*git, "init"],
            [*git, "add", "."],
            [*git, "commit", "-m", "all"],
        ):
            wall_seconds(command, folder, both)
        one, two = (wall_seconds(check, folder, cores) for cores in ({first}, both))
        with Path(folder, "0", "cluster.yaml").open("a") as spec:
            spec.write("pools: {main: {nodes: 4}}\n")
        wall_seconds([*BLUEPRINTGEN, "generate", "0"], folder, both)
        review = wall_seconds([*BLUEPRINTGEN, "review", "--base", "HEAD"], folder, both)
    print(f"generate --check, {count} clusters: {one:.1f} s on one core, {two:.1f} s on two")
    print(f"  {two / one:.2f} x the time of one core")
    print(f"review of one change among them: {review:.1f} s")
    print(f"  {review / two:.2f} x generate --check")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--xpk", metavar="PYTHON", type=os.path.abspath)
    one_blueprint(parser.parse_args().xpk)
    for neighbours in (False, True):
        few, many = medians([clusters(count, neighbours=neighbours) for count in (20, 200)], 3)
        how = "with" if neighbours else "without"
        print(f"generate {how} neighbours: 200 in {many.seconds:.1f} s")
        print(f"  {many.seconds / few.seconds:.1f} x the time of 20")
    empty, one, five, ten = medians([large_blueprint(times) for times in (0, 1, 5, 10)], 9)
    print(f"check: {one.seconds:.2f} s at the size of the Toolkit's largest example")
    for times, cost in ((5, five), (10, ten)):
        ratio = (cost.seconds - empty.seconds) / (one.seconds - empty.seconds)
        print(f"  {ratio:.1f} x at {times} times the size, start-up aside")
    manifests()
    fleet(1000)


if __name__ == "__main__":
    main()
