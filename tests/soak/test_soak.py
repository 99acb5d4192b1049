from soak import faults, soak


def test_a_short_soak_leaks_nothing_and_surprises_nobody(binary):
    assert not list(faults(soak(binary, clients=36, duration_s=2, pause_s=0.7)))
