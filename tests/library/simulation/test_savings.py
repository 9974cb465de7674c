import numpy as np

from crowdqc_plugin.answers import Answers, Column
from crowdqc_plugin.kinds.choice import Choice
from crowdqc_plugin.rules import Rules
from crowdqc_plugin.simulation import savings
from crowdqc_plugin.simulation.savings import estimate_savings


def simulated(tasks, overlap):
    task, worker = np.divmod(np.arange(tasks * overlap), overlap)
    slip = np.random.default_rng(0).random(len(task)) < 0.08
    return Answers(range(tasks), range(overlap), task, worker, Column((task + slip) % 2, "ab"))


def test_a_good_crowd_at_overlap_nine_could_have_saved_much_and_the_sample_is_scaled(monkeypatch):
    monkeypatch.setattr(savings, "SAMPLED_ANSWERS", 900)
    gold = {task: ["ab"[task % 2]] for task in range(100)}
    found = estimate_savings(Choice(), simulated(5000, 9), gold, Rules())
    assert (found.labels_bought, found.tasks, found.sampled_tasks) == (45_000, 4900, 100)
    assert 0.4 < found.share_saved < 0.8
    assert found.agreement > 0.95
    labels = [step.labels for step in found.curve]
    assert labels == sorted(labels)
    assert labels[0] == 1.5 * 4900


def test_one_answer_a_task_tells_nothing():
    assert estimate_savings(Choice(), simulated(50, 1), {}, Rules()) is None
