from crowdqc_plugin.trust.flags import LOW_AGREEMENT, REPEATING, TOO_FAST, flags


def test_ordinary_work_raises_no_flag():
    assert flags(9, 12, ["a", "b"] * 20, 0.5, False) == []


def test_each_sign_has_its_reason():
    assert flags(1, 12, ["b", *["a"] * 15], 0.5, True) == [LOW_AGREEMENT, TOO_FAST, REPEATING]


def test_work_that_was_not_timed_is_not_fast():
    for own, crowd in ((None, 12), (1, None), (None, None), (0, 12)):
        assert flags(own, crowd, [], 0.5, False) == []


def test_a_run_is_no_sign_where_nearly_every_answer_is_the_same():
    assert flags(None, None, ["safe"] * 40, 0.95, False) == []


def test_a_run_that_has_ended_is_forgotten():
    assert flags(None, None, [*["a"] * 30, "b"], 0.5, False) == []
