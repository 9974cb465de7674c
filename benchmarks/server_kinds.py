"""Each kind through the server: backfill and first fit of simulated answers, small and large.

python benchmarks/server_kinds.py [KIND ...] [--answers 100 10000 100000]
"""

import argparse
import json
import tempfile
import time
from random import Random

from harness import database_of, grow, servers

from crowdqc_plugin.forms import Form
from crowdqc_plugin.simulation.samples import sample_for

KINDS = "choice multichoice hierarchy rating number pairwise ranking spans boxes points polygons"
EACH, DISTINCT_TASKS = 5, 2000


def fill(server, lead, kind, answers):
    """Made-up tasks repeat past `DISTINCT_TASKS`, with other people's names on the answers."""
    sample, rng = sample_for(kind), Random(0)
    form, made = Form.parse(sample.config), []
    for _ in range(min(DISTINCT_TASKS, answers // EACH)):
        data, truth = sample.task(rng)
        labels = [sample.careful(rng, data, truth) for _ in range(EACH - 1)]
        labels.append(sample.careless(rng, data))
        results = [json.dumps(form.write({"answer": label}, data)) for label in labels]
        made.append((json.dumps(data), results))
    project = grow(server, lead, answers // EACH, EACH)
    with database_of(server) as database:
        rows = "SELECT id, task_id FROM task_completion WHERE project_id = ?"
        pairs = [
            (pk, task, made[task % len(made)]) for pk, task in database.execute(rows, [project])
        ]
        tasks = {task: data for _, task, (data, _) in pairs}
        database.executemany(
            "UPDATE task SET data = ? WHERE id = ?", [t[::-1] for t in tasks.items()]
        )
        given = [(results[pk % EACH], pk) for pk, _, (_, results) in pairs]
        database.executemany("UPDATE task_completion SET result = ? WHERE id = ?", given)
        database.execute(
            "UPDATE project SET label_config = ? WHERE id = ?", [sample.config, project]
        )
    return project


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kinds", nargs="*", default=[*KINDS.split(), "masks", "text"])
    parser.add_argument("--answers", type=int, nargs="+", default=[100, 10_000, 100_000])
    args = parser.parse_args()
    print("| Seconds |", *(f"{answers:,} |" for answers in args.answers))
    with tempfile.TemporaryDirectory() as folder, servers.serve(folder) as server:
        lead = server.lead()
        for kind in args.kinds:
            cells = []
            for answers in args.answers:
                project, started = fill(server, lead, kind, answers), time.monotonic()
                lead.quality(project, "", "PATCH", {"mode": "observe"})
                while lead.quality(project)["pending"]:
                    time.sleep(0.05 + answers / 200_000)
                cells.append(f"{time.monotonic() - started:.1f} |")
                assert lead.quality(project, "labels/?status=unlabelled")["count"] == 0
                lead.quality(project, "", "PATCH", {"mode": "off"})
            print(f"| {kind} |", *cells, flush=True)


if __name__ == "__main__":
    main()
