"""Accuracy of the default against the plain method, for sets, paths, numbers and orders.

python benchmarks/kinds_values.py [--data FOLDER]

FOLDER holds KIND/SET/answers.jsonl and truth.jsonl.
"""

import argparse
from pathlib import Path
from random import Random

import numpy as np
import orjson
import pandas as pd
from scipy.stats import kendalltau, spearmanr

from crowdqc_plugin import aggregate
from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.forms import Form, QuestionSettings
from crowdqc_plugin.simulation.samples import sample_for

PLAIN = {
    "multichoice": ("majority",),
    "hierarchy": ("majority",),
    "rating": ("median", "mean"),
    "number": ("median", "mean"),
    "pairwise": ("majority",),
    "ranking": ("borda",),
}
TASKS, PEOPLE, VOTES, GUESSERS, LAPSES = 2000, 20, 3, 6, 0.1


def f1(got, truth):
    shared = sum(len(set(a) & set(b)) for a, b in zip(got, truth, strict=True))
    return 200 * shared / sum(map(len, [*got, *truth]))


def kendall(order, right):
    return 100 * kendalltau([order.index(item) for item in right], range(len(right)))[0]


def mean_error(got, truth):
    return np.abs(np.subtract(got, truth)).mean()


MEASURES = {
    "multichoice": ("F1", f1),
    "hierarchy": ("accuracy", lambda g, t: 100 * np.mean(list(map(list.__contains__, t, g)))),
    "rating": ("mean error", mean_error),
    "number": ("mean error", mean_error),
    "pairwise": ("Spearman", lambda got, truth: 100 * spearmanr(got, truth)[0]),
    "ranking": ("Kendall", lambda got, truth: np.mean(list(map(kendall, got, truth)))),
}


def rows_of(path):
    return pd.DataFrame(map(orjson.loads, path.read_bytes().splitlines()))


def real(kind, folder):
    answers, truth = rows_of(folder / "answers.jsonl"), rows_of(folder / "truth.jsonl")
    if kind not in ("pairwise", "ranking"):
        answers = answers.drop_duplicates(["task", "worker"])
    key, value = ("item", "score") if kind == "pairwise" else ("task", "label")
    name, measure = MEASURES[kind]
    scores = {}
    for method in ("auto", *PLAIN[kind]):
        got = aggregate(answers, kind, method).labels.set_index(key)[value].to_dict()
        known = truth[truth.task.isin(got)]
        scores[method] = measure([got[task] for task in known.task], known.label.tolist())
    plain = ", ".join(f"{scores[method]:.3f} {method}" for method in PLAIN[kind])
    return f"| {kind}/{folder.name} | {name} | {scores['auto']:.3f} | {plain} |"


def simulated(kind):
    sample, rng = sample_for(kind), Random(0)
    rows, truths = [], []
    for task in range(TASKS):
        data, truth = sample.task(rng)
        truths.append(truth)
        for worker in sorted(rng.sample(range(PEOPLE), VOTES)):
            looks = worker >= GUESSERS and rng.random() > LAPSES
            label = sample.careful(rng, data, truth) if looks else sample.careless(rng, data)
            rows.append((task, worker, label))
    task, worker, label = zip(*rows, strict=True)
    answers = Answers(
        range(TASKS), range(PEOPLE), np.array(task), np.array(worker), Column.of(label)
    )

    def fitted(method):
        form = Form.parse(sample.config, {"answer": QuestionSettings(method=method)})
        question = form.questions["answer"].calibrated(truths)
        fit = question.aggregate(answers, {})
        return np.array(list(map(question.matches, fit.labels, truths))), fit.confidence

    (right, confidence), plain = fitted("auto"), fitted(PLAIN[kind][0])[0]
    sure = confidence >= 0.95
    shares = (plain, right, confidence, sure, right[sure])
    return f"| {kind} | {' | '.join(f'{100 * share.mean():.1f}' for share in shares)} |"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    data = parser.parse_args().data
    if data:
        print("| Set | Measure | Default | Plain |\n|---|---|--:|--:|")
        for kind in PLAIN:
            for folder in sorted((data / kind).glob("*/")):
                print(real(kind, folder), flush=True)
        print()
    print(
        "| Simulated | Plain right | Default right | Mean confidence | Settled | Right if settled |"
    )
    print("|---|--:|--:|--:|--:|--:|")
    for kind in PLAIN:
        print(simulated(kind), flush=True)


if __name__ == "__main__":
    main()
