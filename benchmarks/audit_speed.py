"""Time the insights on a million simulated answers and, with --url, the live reader.

python benchmarks/audit_speed.py [--url URL --project ID]
"""

import argparse
import json
import os
import time
from itertools import islice

import numpy as np
from label_studio_sdk import LabelStudio

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.audit.findings import study_of
from crowdqc_plugin.client import TOKEN_VARIABLE, Server
from crowdqc_plugin.formats.notes import Notes
from crowdqc_plugin.formats.sources import Dataset, Question
from crowdqc_plugin.insights.sections import build_sections
from crowdqc_plugin.kinds.choice import Choice

TASKS, VOTES, PEOPLE, CLASSES, GOLD = 200_000, 5, 2000, 4, 2000


def simulated():
    random, size = np.random.default_rng(0), TASKS * VOTES
    task = np.repeat(np.arange(TASKS), VOTES)
    worker = ((random.integers(PEOPLE, size=(TASKS, 1)) + np.arange(VOTES)) % PEOPLE).ravel()
    truth = random.integers(CLASSES, size=TASKS)
    careful = random.random(size) < random.uniform(0.3, 0.95, PEOPLE)[worker]
    label = Column(
        np.where(careful, truth[task], random.integers(CLASSES, size=size)), range(CLASSES)
    )
    times = {
        "seconds": random.lognormal(2, 1, size),
        "submitted": random.uniform(1.7e9, 1.71e9, size),
    }
    answers = Answers(range(TASKS), range(PEOPLE), task, worker, label, **times).in_order()
    gold = {code: [int(truth[code])] for code in range(GOLD)}
    return Dataset("simulated", "table", {"label": Question(Choice(), answers, gold)}, Notes())


def timed(clock, work):
    began = clock()
    return work(), clock() - began


def insights():
    dataset = simulated()
    study, fitting = timed(time.process_time, lambda: study_of(dataset))
    sections, building = timed(time.process_time, lambda: build_sections(study))
    print(f"Fit of {TASKS * VOTES:,} answers   {fitting:6.1f} CPU s")
    print(
        f"All sections               {building:6.1f} CPU s, {building / fitting:.1f} times the fit"
    )
    print(f"Sections as JSON           {len(json.dumps(sections)) / 1000:6.0f} kB")


def rate(tasks, most):
    read, seconds = timed(time.perf_counter, lambda: sum(1 for _ in islice(tasks(), most)))
    return read / seconds


def live(url, project):
    token = os.environ[TOKEN_VARIABLE]
    sdk = LabelStudio(base_url=url, api_key=token)
    peer = rate(lambda: sdk.tasks.list(project=project, page_size=1000), 1000)
    ours = rate(lambda: Server(url, token).tasks(project), 20_000)
    print(f"The SDK's tasks.list       {peer:6.0f} tasks a second")
    print(f"crowdqc's reader           {ours:6.0f} tasks a second, {ours / peer:.1f} times as fast")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--url")
    parser.add_argument("--project", type=int)
    arguments = parser.parse_args()
    insights()
    if arguments.url:
        live(arguments.url, arguments.project)
