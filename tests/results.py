"""Comparing what a project has published with a clean rebuild."""

import pytest


def published(job):
    job.settle()
    labels = [
        [row[name] for name in ("task", "question", "label", "votes", "status", "confidence")]
        for row in job.rows("labels/")
    ]
    names = ("user", "answers", "gold_passed", "gold_seen", "status", "trust", "low", "high")
    return labels + [[row[name] for name in names] for row in job.rows("annotators/")]


def assert_same(found, rebuilt):
    assert len(found) == len(rebuilt)
    for row, clean in zip(found, rebuilt, strict=True):
        assert row == pytest.approx(clean, abs=0.0011)
