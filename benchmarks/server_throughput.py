"""How fast one and two worker processes get through many projects, on PostgreSQL and Redis.

python benchmarks/server_throughput.py [--projects 24] [--answers 5000]
"""

import argparse
import tempfile
import time

from harness import database_of, grow, servers

EACH = 5
TABLE_SIZES = """SELECT sum(pg_total_relation_size(oid)) FROM pg_class
WHERE relkind = 'r' AND relname LIKE 'crowdqc%'"""


def seconds_to_catch_up(cluster, processes):
    def query(sql):
        with database_of(cluster) as database:
            return database.execute(sql).fetchone()[0]

    with servers.worker(cluster.data_dir, "--concurrency", processes, **cluster.settings):
        # From the first job, so that start-up is left out.
        servers.wait_until(lambda: query("SELECT count(*) FROM crowdqc_lane WHERE running"))
        started = time.monotonic()
        while query(
            "SELECT count(*) FROM crowdqc_project WHERE mode <> 'off' AND changes > settled"
        ):
            time.sleep(0.2)
        return time.monotonic() - started


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--projects", type=int, default=24)
    parser.add_argument("--answers", type=int, default=5000)
    args = parser.parse_args()
    total = args.projects * args.answers
    with tempfile.TemporaryDirectory() as folder, servers.serve_cluster(folder) as cluster:
        cluster.worker.stop()
        lead = cluster.lead()
        for processes in (1, 2):
            projects = [
                grow(cluster, lead, args.answers // EACH, EACH) for _ in range(args.projects)
            ]
            for job, change in (("backfill", {"mode": "observe"}), ("refit", {"max_answers": 7})):
                for project in projects:
                    lead.quality(project, "", "PATCH", change)
                seconds = seconds_to_catch_up(cluster, processes)
                print(
                    f"{processes} process(es), {job}: {total / seconds:,.0f} answers a second",
                    flush=True,
                )
            for project in projects:
                lead.quality(project, "", "PATCH", {"mode": "off"})
        with database_of(cluster) as database:
            (size,) = database.execute(TABLE_SIZES).fetchone()
        print(f"crowdqc's tables: {size / (2 * total):.0f} bytes an answer")


if __name__ == "__main__":
    main()
