"""Real annotators' answers through a running `crowdqc serve`, against a majority of five.

    python benchmarks/server_replay.py --data DIR/choice/rte

People come by in shuffled order, as often as they really answered. Each is limited to the tasks
that they really answered, and gives their real answer. Gold is paid for out of the same budget.
"""

import argparse
import json
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from random import Random
from statistics import mean

from harness import servers, team


def read(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def majority_accuracy(rows, truth, overlap, rng):
    votes, shares = defaultdict(list), []
    for row in rows:
        votes[row["task"]].append(row["label"])
    for task, right in [*truth.items()] * 20:
        counts = Counter(rng.sample(votes[task], min(overlap, len(votes[task]))))
        winners = [label for label, count in counts.items() if count == max(counts.values())]
        shares.append((right in winners) / len(winners))
    return mean(shares)


def replay(lead, rows, truth, gold, budget):
    project = lead.create_project("Replay", team.config(*sorted({row["label"] for row in rows})))
    imported = lead.import_tasks(project, [{"data": {"text": name}} for name in truth])
    ids = dict(zip(truth, imported, strict=True))
    lead.quality(
        project, "gold/", "POST", [{"task": ids[t], "result": team.choice(truth[t])} for t in gold]
    )
    lead.quality(project, "", "PATCH", {"mode": "control", "budget": budget})
    said, members = defaultdict(dict), {}
    for row in rows:
        said[row["worker"]][ids[row["task"]]] = row["label"]
    for worker, answers in said.items():
        member = members[worker] = lead.invite(f"{worker}@example.com", servers.PASSWORD)
        lead.quality(project, f"annotators/{member.id}/", "PATCH", {"among": list(answers)})
    bought = 0
    for worker in (row["worker"] for row in rows):
        reply = members[worker].ask(project).json()
        if "id" in reply:
            members[worker].submit(
                reply["id"], team.choice(said[worker][reply["id"]])
            ).raise_for_status()
            bought += 1
        elif reply["display_context"]["reason"] == "BUDGET":
            break
    servers.wait_until(lambda: not lead.quality(project)["pending"])
    labels = {
        r["task"]: r["label"] for r in lead.quality(project, "labels/?page_size=10000")["results"]
    }
    return bought, {task: labels[ids[task]] for task in truth}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "--data", type=Path, required=True, help="holds answers.jsonl and truth.jsonl"
    )
    for name, default in (("gold", 80), ("per-task", 3), ("seed", 0)):
        parser.add_argument(f"--{name}", type=int, default=default)
    args = parser.parse_args()
    rng, rows = Random(args.seed), read(args.data / "answers.jsonl")
    known = read(args.data / "truth.jsonl")
    truth = {row["task"]: row["label"] for row in rng.sample(known, len(known))}
    rows = [row for row in rng.sample(rows, len(rows)) if row["task"] in truth]
    gold = rng.sample(sorted(truth), args.gold)
    scored = {task: label for task, label in truth.items() if task not in gold}
    budget = args.per_task * len(scored)
    with tempfile.TemporaryDirectory() as folder, servers.serve(folder) as server:
        bought, labels = replay(server.lead(), rows, truth, gold, budget)
    plain = majority_accuracy(rows, scored, 5, rng)
    ours = mean(labels[task] == right for task, right in scored.items())
    print(f"crowdqc:       {ours:.1%} right for {bought:,} labels (budget {budget:,})")
    print(f"majority of 5: {plain:.1%} right for {5 * len(scored):,} labels")


if __name__ == "__main__":
    main()
