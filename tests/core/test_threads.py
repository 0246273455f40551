import pytest

from threpl import system
from threpl.core import threads


@pytest.fixture
def eight_cores(monkeypatch):
    monkeypatch.setattr(system, "cores", lambda: 8)
    monkeypatch.setattr(threads._Limit, "chosen", None)
    monkeypatch.setattr(threads._Limit, "workers", 0)
    monkeypatch.setattr(threads._Limit, "for_workers", None)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)


@pytest.mark.parametrize(
    ("workers", "asked", "usable"), [(1, "", 7), (3, "", 5), (20, "", 4), (3, "7", 7), (3, "64", 8)]
)
def test_workers_are_left_cores_unless_a_count_was_asked_for(eight_cores, monkeypatch, workers, asked, usable):
    monkeypatch.setenv("OMP_NUM_THREADS", asked)
    threads.add_workers(workers)
    try:
        assert threads.usable() == usable
        assert threads.count() == int(asked or 8)
    finally:
        threads.add_workers(-workers)


def test_blas_gets_its_threads_back(eight_cores, monkeypatch):
    from threadpoolctl import ThreadpoolController

    def counts():
        return [library["num_threads"] for library in ThreadpoolController().select(user_api="blas").info()]

    monkeypatch.setattr(system, "cores", lambda: 2)
    before = counts()
    threads.add_workers(1)
    during = counts()
    threads.add_workers(-1)
    assert during == [1] * len(before)
    assert counts() == before
