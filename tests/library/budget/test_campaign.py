from collections import Counter, defaultdict
from itertools import cycle, islice
from random import Random

import pytest

from crowdqc_plugin import Campaign, CrowdqcError
from crowdqc_plugin import campaign as campaign_module
from crowdqc_plugin.kinds import kind_named
from crowdqc_plugin.rules import POLICIES

CLASSES = ("cat", "dog")
GOLD = {f"g{n}": CLASSES[n % 2] for n in range(60)}


def truth(task):
    return GOLD.get(task) or CLASSES[task % 2]


def work(campaign, accuracies, seed=0, ambiguous=(), rounds=10**6):
    """Simulated people take turns until nobody has had work for a while. Gives each one's tasks."""
    draw, done, idle = Random(seed), defaultdict(list), 0
    for worker in islice(cycle(accuracies), rounds * len(accuracies)):
        task = campaign.next_task(worker)
        idle = 0 if task is not None else idle + 1
        if idle > 100 * len(accuracies):
            break
        if task is not None:
            right = worker % 2 if task in ambiguous else draw.random() < accuracies[worker]
            campaign.record(task, worker, CLASSES[CLASSES.index(truth(task)) - (not right)])
            done[worker].append(task)
    return done


def crowd(*accuracies):
    return dict(enumerate(accuracies))


def bought(done):
    return Counter(task for tasks in done.values() for task in tasks)


def accuracy(campaign, size):
    labels = campaign.labels()
    return sum(labels.get(task) == truth(task) for task in range(size)) / size


def test_thirty_people_asking_for_the_last_five_labels_get_five():
    campaign = Campaign(range(50), CLASSES, budget=5)
    handed = [campaign.next_task(worker) for worker in range(30)]
    assert len({task for task in handed if task is not None}) == campaign.reserved == 5


def test_asking_twice_gives_the_same_task_and_reserves_once():
    campaign = Campaign(range(5), CLASSES, budget=5)
    assert campaign.next_task("ann") == campaign.next_task("ann")
    assert campaign.left == 4


def test_a_released_task_goes_to_the_next_person():
    campaign = Campaign(["only"], CLASSES, budget=1)
    campaign.next_task("ann")
    assert campaign.next_task("bob") is None
    campaign.release("ann")
    assert campaign.next_task("bob") == "only"


def test_a_skip_is_refunded_and_never_comes_back():
    campaign = Campaign(["only"], CLASSES, budget=1)
    campaign.skip(campaign.next_task("ann"), "ann")
    assert (campaign.left, campaign.next_task("ann"), campaign.next_task("bob")) == (
        1,
        None,
        "only",
    )


def test_skipping_everything_dodges_no_pause():
    campaign = Campaign(range(200), CLASSES, GOLD)
    while (task := campaign.next_task("ann")) is not None:
        campaign.skip(task, "ann")
    assert list(campaign.paused()) == ["ann"]


def test_a_repeated_answer_is_one_vote_paid_once():
    campaign = Campaign(["t"], CLASSES, budget=3)
    for worker, label in [("a", "cat")] * 3 + [("b", "dog"), ("c", "cat"), ("c", "dog")]:
        campaign.record("t", worker, label)
    assert (campaign.spent, campaign.labels()) == (3, {"t": "dog"})


@pytest.mark.parametrize(
    ("task", "worker", "label", "cause"),
    [
        (99, "ann", "cat", "Unknown task 99"),
        (0, "ann", "bird", "Unknown class 'bird'"),
        (0, "ann", None, "Unknown class None"),
        (0, "ann", ["cat"], "Unknown class"),
        (1, "bob", "cat", "used up"),
    ],
)
def test_a_refused_answer_names_its_cause_and_changes_nothing(task, worker, label, cause):
    campaign = Campaign(range(3), CLASSES, budget=1)
    held = campaign.next_task("ann")
    with pytest.raises(CrowdqcError, match=cause):
        campaign.record(task, worker, label)
    assert (campaign.spent, campaign.reserved, campaign.labels()) == (0, 1, {})
    assert campaign.next_task("ann") == held


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"budget": -1}, "budget"),
        ({"budget": 2.5}, "budget"),
        ({"classes": []}, "classes"),
        ({"tasks": [1, 1]}, "2 times"),
        ({"gold": {"g": "bird"}}, "Unknown class 'bird'"),
        ({"confidence": 0.9}, "Unknown setting 'confidence'"),
        ({"mistake_costs": {"cat": {"bird": 2}}}, "'bird'"),
    ],
)
def test_bad_settings_name_their_cause(settings, cause):
    with pytest.raises(CrowdqcError, match=cause):
        Campaign(**{"tasks": [1], "classes": CLASSES} | settings)


def test_among_only_filters():
    plain, listed = (Campaign(range(40), CLASSES, GOLD, budget=150, burst=0.3) for _ in range(2))
    draw = Random(0)
    for _ in range(200):
        worker, label = draw.randrange(6), draw.choice(CLASSES)
        task = plain.next_task(worker)
        assert listed.next_task(worker, among=[*GOLD, "stray", *reversed(range(40))]) == task
        if task is not None:
            plain.record(task, worker, label)
            listed.record(task, worker, label)
    assert listed.labels() == plain.labels()


@pytest.mark.parametrize("policy", POLICIES)
def test_any_mix_of_calls_keeps_the_budget_and_repeats_no_task(policy, monkeypatch):
    monkeypatch.setattr(campaign_module, "WINDOW", 20)
    draw, met = Random(policy), set()
    campaign = Campaign(
        range(25), CLASSES, dict(list(GOLD.items())[:8]), 90, policy=policy, burst=0.3
    )
    for _ in range(300):
        worker = draw.randrange(8)
        among = draw.choice([None, draw.sample([*range(25), *GOLD], 20)])
        task = campaign.next_task(worker, among)
        assert campaign.spent + campaign.reserved <= 90
        if task is None:
            continue
        assert (worker, task) not in met
        assert among is None or task in among
        if (roll := draw.random()) < 0.7:
            campaign.record(task, worker, draw.choice(CLASSES))
        elif roll < 0.8:
            campaign.skip(task, worker)
        elif roll < 0.9:
            campaign.release(worker)
        if roll < 0.8:
            met.add((worker, task))
    for worker in range(8):
        campaign.release(worker)
    assert campaign.reserved == 0
    assert campaign.spent > 60


@pytest.mark.parametrize("selective", [False, True])
@pytest.mark.parametrize("budget", [60, 66])
def test_every_task_gets_a_first_answer_when_the_budget_allows(budget, selective):
    campaign = Campaign(range(60), CLASSES, GOLD, budget, selective, burst=0.2)
    work(campaign, crowd(0.9, 0.8, 0.7, 0.5))
    assert len(campaign.labels()) == 60


@pytest.mark.parametrize("selective", [False, True])
@pytest.mark.parametrize("team", [(0.9,), (0.95, 0.8)])
def test_a_team_of_one_or_two_labels_everything(team, selective):
    campaign = Campaign(range(60), CLASSES, selective=selective, burst=0.2)
    done = work(campaign, crowd(*team))
    assert len(campaign.labels()) == 60
    assert all(len(done[worker]) >= 30 for worker in range(len(team)))


def test_selective_work_goes_on_when_only_the_weakest_person_is_left():
    campaign = Campaign(range(300), CLASSES, selective=True, burst=0.2)
    draw = Random(0)
    for task in range(40):
        for worker in range(5):
            campaign.record(task, worker, truth(task + (worker == 4 and draw.random() < 0.3)))
    assert len(work(campaign, {4: 0.7})[4]) >= 260


def test_selective_gives_most_work_to_the_best():
    campaign = Campaign(range(300), CLASSES, budget=750, selective=True, burst=0.15)
    done = work(campaign, crowd(*[0.95] * 4, *[0.65] * 8))
    assert sum(len(done[worker]) for worker in range(4)) > 0.5 * 750


def test_one_unproven_vote_finishes_nothing_however_low_the_target():
    campaign = Campaign(["t"], CLASSES, target_confidence=0.5)
    campaign.record(campaign.next_task("ann"), "ann", "cat")
    assert campaign.next_task("bob") == "t"


def test_a_cap_is_a_ceiling_and_an_ambiguous_task_stops_at_the_most_answers():
    campaign = Campaign(range(80), CLASSES, budget=5000, burst=0.2)
    counts = bought(work(campaign, crowd(*[0.97] * 12), ambiguous={0}))
    assert max(counts.values()) <= 9
    assert campaign.spent < 6 * 80
    assert accuracy(campaign, 80) > 0.98


def test_two_labels_for_three_split_tasks_go_to_two_of_them():
    campaign = Campaign(range(10), CLASSES, budget=22)
    for task in range(10):
        campaign.record(task, "a", truth(task))
        campaign.record(task, "b", truth(task + (task < 3)))
    first, second, third = (campaign.next_task(worker) for worker in "cde")
    assert {first, second} < {0, 1, 2}
    assert first != second
    assert third is None


def test_the_default_beats_a_fixed_overlap_on_the_same_budget():
    def score(policy, seed):
        campaign = Campaign(range(300), CLASSES, None, 900, seed=seed, burst=0.4, policy=policy)
        work(campaign, crowd(*[0.9] * 4, *[0.75] * 6, 0.5, 0.5), seed)
        return accuracy(campaign, 300)

    assert sum(score("auto", seed) - score("fixed", seed) for seed in range(3)) / 3 > 0.02


@pytest.mark.parametrize("budget", [None, 3000])
def test_with_room_a_guesser_is_paused_within_a_few_dozen_answers(budget):
    answers = []
    for seed in range(11):
        campaign = Campaign(range(300), CLASSES, GOLD, budget, seed=seed, burst=1)
        done = work(campaign, crowd(0.5, *[0.92] * 7), seed, rounds=40)
        answers.append(len(done[0]) if 0 in campaign.paused() else 999)
        assert set(campaign.paused()) <= {0}
    assert sorted(answers)[5] <= 36


def test_gold_thins_out_once_a_person_is_proven():
    done = work(Campaign(range(500), CLASSES, GOLD, burst=0.5), crowd(*[0.97] * 4))
    early, late = (
        [t in GOLD for tasks in done.values() for t in tasks[part]]
        for part in (slice(20), slice(70, None))
    )
    assert sum(early) / len(early) > 0.25
    assert 0.01 < sum(late) / len(late) < 0.1


def test_a_paused_persons_answers_decide_nothing_and_their_tasks_reopen():
    campaign = Campaign([0], CLASSES, GOLD, budget=21, policy="fixed", overlap=1)
    campaign.record(0, "ann", "dog")
    for task in list(GOLD)[:19]:
        campaign.record(task, "ann", CLASSES[truth(task) == "cat"])
    assert "Missed" in campaign.paused()["ann"]
    assert (campaign.labels(), campaign.statuses()) == ({}, {0: "unlabelled"})
    assert (campaign.next_task("ann"), campaign.next_task("bob")) == (None, 0)


def test_a_costly_mistake_changes_the_label_and_where_the_next_answer_goes():
    def campaign_with(costs):
        campaign = Campaign(range(2), CLASSES, mistake_costs=costs)
        for task, votes in enumerate((("cat", "cat", "dog"), ("dog", "dog", "cat"))):
            for worker, label in enumerate(votes):
                campaign.record(task, (task, worker), label)
        return campaign

    assert campaign_with({}).labels() == {0: "cat", 1: "dog"}
    for costly, other in (CLASSES, CLASSES[::-1]):
        wary = campaign_with({costly: {other: 20}})
        assert wary.labels() == {0: costly, 1: costly}
        assert wary.next_task("new") == CLASSES.index(other)


@pytest.mark.parametrize("policy", POLICIES)
def test_every_policy_works_on_answers_that_are_not_classes(policy):
    draw = Random(0)
    kind = kind_named("number")(tolerance=2)
    campaign = Campaign(range(12), gold={20: 200}, budget=80, kind=kind, burst=0.5, policy=policy)
    for worker in list(range(8)) * 14:
        if (task := campaign.next_task(worker)) is not None:
            campaign.record(task, worker, 10 * task + draw.gauss(0, 0.3))
    assert campaign.labels() == pytest.approx({task: 10 * task for task in range(12)}, abs=1)
    assert not campaign.paused()


def test_the_rows_fitted_grow_in_step_with_the_project(monkeypatch):
    fitted, assess = [], campaign_module.assess
    monkeypatch.setattr(
        campaign_module, "assess", lambda *args: fitted.append(len(args[1])) or assess(*args)
    )
    campaign = Campaign(range(3000), CLASSES, budget=7000, burst=0.2)
    work(campaign, crowd(*[0.85] * 6))
    assert sum(fitted) < 8 * campaign.spent


@pytest.mark.parametrize(("budget", "held_back"), [(1500, True), (None, False)])
def test_only_a_tight_budget_gives_a_crowds_weakest_less_work(budget, held_back):
    campaign = Campaign(range(500), CLASSES, budget=budget, burst=0.1)
    done = work(campaign, crowd(*[0.85] * 11, 0.5))
    assert len(done[11]) > 0.2 * len(done[0])
    assert (len(done[11]) < 0.75 * len(done[0])) == held_back
