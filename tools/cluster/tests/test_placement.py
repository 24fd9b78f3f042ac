import random

import pytest

from antitb_cluster._placement import Worker, place


def placed(floors, *workers):
    """The worker and the memory of each job that starts."""
    return {p.job: (p.address, p.memory) for p in place(floors, workers)}


def test_a_job_goes_where_memory_is_free_and_not_where_fewest_jobs_run():
    full, roomy = Worker("full", 4, 100, (60,)), Worker("roomy", 4, 100, (5, 5))
    assert placed([60], full, roomy) == {0: ("roomy", 60)}


def test_a_small_job_leaves_the_large_worker_to_a_large_job():
    workers = Worker("large", 1, 100), Worker("small", 1, 10)
    assert placed([5, 50], *workers) == {0: ("small", 10), 1: ("large", 100)}


def test_a_job_that_fits_no_worker_holds_up_no_other():
    assert placed([500, 5], Worker("a", 1, 100)) == {1: ("a", 100)}


def test_jobs_pass_a_waiting_one_only_with_memory_that_it_will_not_need():
    worker = Worker("a", 4, 100, (60,))
    assert placed([80, 30, 20, 1], worker) == {2: ("a", 20)}


def test_a_waiting_job_holds_only_one_worker():
    workers = Worker("a", 2, 100, (60,)), Worker("b", 2, 100, (60,))
    assert len(placed([100, 10, 10], *workers)) == 1


@pytest.mark.parametrize(
    ("floors", "reserved", "shares"),
    [
        ([1], (), [25]),
        ([1, 70, 1, 1], (), [10, 70, 10, 10]),
        ([1], (70,), [10]),
        ([1], (10, 10, 10), [25]),
    ],
)
def test_memory_above_the_floors_is_shared_between_the_slots(floors, reserved, shares):
    found = placed(floors, Worker("a", 4, 100, reserved))
    assert [found[job][1] for job in range(len(floors))] == shares


def test_every_job_starts_with_its_floor_and_no_worker_is_overfilled():
    rng = random.Random(0)
    for _ in range(200):
        sizes = {name: (rng.randint(1, 4), rng.randint(10, 100)) for name in "abc"}
        most = max(memory for _, memory in sizes.values())
        floors = [rng.randint(1, rng.choice([10, most])) for _ in range(20)]
        running = {name: [] for name in sizes}
        while floors:
            workers = [Worker(name, *sizes[name], tuple(running[name])) for name in sizes]
            for job, (name, memory) in sorted(placed(floors, *workers).items(), reverse=True):
                assert memory >= floors.pop(job)
                running[name].append(memory)
            for name, (slots, memory) in sizes.items():
                assert len(running[name]) <= slots
                assert sum(running[name]) <= memory
            busy = [jobs for jobs in running.values() if jobs]
            assert busy
            jobs = rng.choice(busy)
            jobs.pop(rng.randrange(len(jobs)))
