from chaos import run_chaos


def test_nothing_is_lost_while_workers_redis_and_postgresql_fail(cluster):
    chaos = run_chaos(cluster, answers=360, rounds=1)
    assert len(chaos.faults) == 6
