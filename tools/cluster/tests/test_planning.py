import json
import random

import pytest
from harness import ANTITB

from antitb_cluster._cli import main
from antitb_cluster._estimate import estimate, wall_seconds
from antitb_cluster._graph import Frontier, Graph, Table


def graph_of(**tables):
    return Graph(
        Table(name, tuple(needs), seconds, memory_bytes=seconds, disk_bytes=10 * seconds)
        for name, (seconds, needs) in tables.items()
    )


# The cheap table c starts the longest chain.
GRAPH = graph_of(a=(4, ""), b=(4, ""), c=(1, ""), d=(2, "c"), e=(5, "d"))


def test_the_longest_chain_starts_first():
    assert Frontier(GRAPH).take().material == "c"
    assert wall_seconds(GRAPH, workers=2) == 8


def test_a_table_waits_for_a_missing_one_beneath_a_finished_one():
    frontier = Frontier(GRAPH, finished="abd")
    assert frontier.take().material == "c"
    assert not frontier
    frontier.finish("c")
    assert frontier.take().material == "e"


def test_an_estimate_adds_up_the_graph():
    cost = estimate(GRAPH, workers=[1, 3], threads=2)
    assert (cost.core_seconds, cost.longest_chain_seconds) == (16, 4)
    assert (cost.memory_bytes, cost.disk_bytes, cost.fetch_bytes) == (5, 160, 30)
    assert cost.wall_seconds == {1: 8, 3: 4}


@pytest.mark.parametrize("seed", range(20))
def test_simulated_time_keeps_the_bounds_of_list_scheduling(seed):
    rng = random.Random(seed)
    names = [f"t{index}" for index in range(60)]
    tables = {
        name: (rng.randint(1, 50), rng.sample(names[:index], min(index, rng.randint(0, 3))))
        for index, name in enumerate(names)
    }
    graph = graph_of(**tables)
    work = sum(seconds for seconds, _ in tables.values())
    chain = max(map(graph.chain_seconds, names))
    assert (wall_seconds(graph, 1), wall_seconds(graph, 60)) == (work, chain)
    for workers in [2, 5]:
        assert max(work / workers, chain) <= wall_seconds(graph, workers) <= work / workers + chain


def test_the_estimate_for_six_men_covers_all_8400_tables(capsys):
    assert main(["estimate", "--men", "6", "--json", "--antitb", ANTITB]) == 0
    cost = json.loads(capsys.readouterr().out)
    times = cost["wall_seconds"]
    assert cost["tables"] == 8400
    assert cost["core_seconds"] > times["10"] > times["100"] >= times["1000"] > 0


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["KXvN"], "KXvN"),
        (["--men", "8"], "men"),
        (["KvK", "--antitb", "no-such-program"], "cannot run no-such-program"),
    ],
)
def test_a_bad_request_is_refused_with_its_cause(arguments, cause, capsys):
    assert main(["estimate", "--antitb", ANTITB, *arguments]) == 2
    assert cause in capsys.readouterr().err
