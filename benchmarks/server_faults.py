"""The long form of the fault test: workers killed, Redis lost, PostgreSQL restarted.

python benchmarks/server_faults.py [--answers 1500] [--rounds 4] [--seed 1]
"""

import argparse
import tempfile
import time

from harness import chaos, servers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    for name, default in (("answers", 1500), ("rounds", 4), ("seed", 1)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, servers.serve_cluster(folder) as cluster:
        started = time.monotonic()
        run = chaos.run_chaos(cluster, args.answers, args.rounds, args.seed)
    print(f"Every check held: {len(run.accepted)} answers, {time.monotonic() - started:.0f} s.")
    for fault, times in run.faults.items():
        print(f"  {fault.replace('_', ' ')}: {times}")


if __name__ == "__main__":
    main()
