"""Requests beside stock Label Studio: the same data, database and web server, taking turns.

python benchmarks/server_speed.py [--postgres]
"""

import argparse
import sys
import tempfile
import time
from collections import defaultdict
from contextlib import ExitStack
from pathlib import Path
from statistics import median

import psycopg
from harness import grow, servers, team

SIZES = (1_000, 100_000)


def start_both(stack, folder, postgres):
    ours = theirs = {}
    if postgres:
        database = stack.enter_context(servers.postgres())
        ours, theirs = database.settings, database.settings | {"POSTGRE_NAME": "stock"}
        servers.serve(folder / "ours", **ours).stop()
        with psycopg.connect(
            host="127.0.0.1", port=database.port, user="postgres", autocommit=True
        ) as link:
            link.execute("CREATE DATABASE stock TEMPLATE postgres")
    stock = stack.enter_context(servers.serve_stock(folder / "stock", **theirs))
    port, data_dir = (
        servers.free_port(),
        servers.data_dir_from(servers.crowdqc_database(), folder / "ours"),
    )
    command = [sys.executable, "-m", "gunicorn", "--bind", f"127.0.0.1:{port}", "--threads", 4]
    command += ["--no-control-socket", "crowdqc_django.wsgi"]
    env = servers.environment(LABEL_STUDIO_BASE_DATA_DIR=str(data_dir), **ours)
    crowdqc = stack.enter_context(servers.WebServer(command, port, data_dir, env))
    stack.enter_context(servers.worker(data_dir, **ours))
    return {"stock": stock, "crowdqc": crowdqc}


def prepare(name, server):
    lead = server.lead()
    projects = {size: grow(server, lead, size, 1, maximum_annotations=3) for size in SIZES}
    projects["off"] = grow(server, lead, 1_001, 1, maximum_annotations=3)
    for size in SIZES if name == "crowdqc" else ():
        listed = lead.fetch("GET", f"/api/tasks/?project={projects[size]}&page_size=50&include=id")
        gold = [
            {"task": t["id"], "result": team.choice(team.CLASSES[t["id"] % 2])}
            for t in listed["tasks"]
        ]
        lead.quality(projects[size], "gold/", "POST", gold)
        lead.quality(projects[size], "", "PATCH", {"mode": "control", "budget": 10 * size})
        servers.wait_until(lambda size=size: not lead.quality(projects[size])["pending"], 600)
    return lead.invite("annotator@example.com", servers.PASSWORD), projects


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--postgres", action="store_true")
    parser.add_argument("--rounds", type=int, default=60)
    args = parser.parse_args()
    times = defaultdict(lambda: defaultdict(list))

    def timed(row, side, request, *arguments):
        started = time.perf_counter()
        response = request(*arguments).raise_for_status()
        times[row][side].append(1000 * (time.perf_counter() - started))
        return response

    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        sides = {
            n: prepare(n, s) for n, s in start_both(stack, Path(folder), args.postgres).items()
        }
        for size in (*SIZES, "off"):
            where = "mode off" if size == "off" else f"{size:,} tasks"
            for _ in range(args.rounds):
                for side, (person, projects) in sides.items():
                    task = timed(f"Next task, {where}", side, person.ask, projects[size]).json()[
                        "id"
                    ]
                    timed(
                        f"Submit, {where}",
                        side,
                        person.submit,
                        task,
                        team.choice(team.CLASSES[task % 2]),
                    )
                    if size == "off":
                        timed("Read a task, mode off", side, person.get, f"/api/tasks/{task}/")
                        timed(
                            "Read the project, mode off",
                            side,
                            person.get,
                            f"/api/projects/{projects[size]}/",
                        )
                        timed(
                            "Project page, mode off",
                            side,
                            person.get,
                            f"/projects/{projects[size]}/data/",
                        )

    print(f"{'Median ms':32}{'stock':>8}{'crowdqc':>9}{'ratio':>7}")
    for row, by_side in times.items():
        stock, ours = median(by_side["stock"]), median(by_side["crowdqc"])
        print(f"{row:32}{stock:8.1f}{ours:9.1f}{ours / stock:7.2f}")


if __name__ == "__main__":
    main()
