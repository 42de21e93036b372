import math
import shutil
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import torch
from torch import nn
from torch.nn.utils import parameters_to_vector, vector_to_parameters

from lib.experiments import load_model, merge
from lib.experiments.certificates import LARGEST, graphs_of, losses, plan
from lib.experiments.messages import decode, encode, shortened
from lib.networks import PriceNetwork, predict
from lib.results import committed_table
from lib.runs.records import Workspace
from lib.theory import certified_error

RETIRED = Path(__file__).with_name("retired")  # quick runs of the release 6c787e9


def weights(network):
    return parameters_to_vector(network.parameters()).detach()


def certificate(message, graphs):
    answers = predict(decode(message, PriceNetwork()), graphs.adjacency).numpy()
    return certified_error(abs(answers - graphs.labels) >= 0.5, len(message) * math.log(2), 0.025)


@pytest.mark.parametrize("precision", [0, 3, 15])
@pytest.mark.parametrize("scale", [0, 0.1, 30])
def test_a_message_holds_the_rounded_weights(precision, scale):
    torch.manual_seed(0)
    network = nn.Linear(20, 2)
    vector_to_parameters(scale * torch.randn(42), network.parameters())
    copied = decode(encode(network, precision), nn.Linear(20, 2))
    assert torch.equal(weights(copied), (weights(network) * 2**precision).round() / 2**precision)


def test_the_code_is_a_prefix_code():
    messages = []
    for counts in product(range(-9, 10), repeat=2):
        network = nn.Linear(1, 1)
        vector_to_parameters(torch.tensor(counts) / 2, network.parameters())
        messages.append(encode(network, 1))
    messages.sort()
    assert not any(later.startswith(earlier) for earlier, later in zip(messages, messages[1:]))


def test_bad_messages_and_weights_are_refused():
    network = nn.Linear(3, 1)
    message = encode(network, 3)
    for damaged, cause in (message[:-1], "too short"), (message + "0", "too long"):
        with pytest.raises(ValueError, match=cause):
            decode(damaged, network)
    with pytest.raises(ValueError, match="precision"):
        encode(network, 16)
    nn.init.constant_(network.bias, math.nan)
    with pytest.raises(ValueError, match="NaN"):
        encode(network, 3)


def test_the_search_beats_plain_rounding_and_leaves_the_network_alone():
    graphs, network = graphs_of("dense", 0, 60).train, PriceNetwork()
    first = torch.randn(22, generator=torch.Generator().manual_seed(0)) / 2
    vector_to_parameters(first.clone(), network.parameters())
    message = shortened(network, *map(torch.tensor, (graphs.adjacency, graphs.labels)), 0.025)
    plain = min(certificate(encode(network, precision), graphs) for precision in range(4))
    assert certificate(message, graphs) < plain
    assert torch.equal(weights(network), first)


@pytest.mark.parametrize("profile", ["quick", "book", "paper"])
def test_no_graph_is_both_trained_on_and_scored_free(profile):
    for run in plan(profile):
        most = {"occam": run.size, "held_out": run.size // 2, "untrained": 0}
        assert run.settings["fitted_on"] <= most[run.settings["method"]]


def test_a_row_certifies_the_network_in_its_message():
    run = next(run for run in plan("quick") if run.settings["scenario"] == "dense")
    row = run.problem.results(run, Workspace()).row
    graphs = graphs_of("dense", run.seed, 100).train[: run.size]
    assert row["certified_miss"] == certificate(bin(int(row["message"], 16))[3:], graphs)


def test_the_committed_certificates_follow_from_their_columns():
    for row in committed_table("certificates").itertuples():
        count = row.train_size // 2 if row.method == "held_out" else row.train_size
        for loss, largest in LARGEST.items():
            seen = np.full(count, getattr(row, f"train_{loss}"))
            bound = certified_error(seen, row.nats, row.delta, largest, same_distribution=False)
            assert getattr(row, f"certified_{loss}") == pytest.approx(bound, rel=1e-4)
        if row.model == "prices" and row.method == "occam":
            decode(bits := bin(int(row.message, 16))[3:], PriceNetwork())
            assert row.nats == pytest.approx(len(bits) * math.log(2), abs=0.01)


@pytest.mark.parametrize("name", ["certificates", "travel"])
def test_a_released_table_opens_whole(name, tmp_path):
    old = pd.read_csv(RETIRED / f"{name}.csv", dtype={"run_id": str}).set_index("run_id")
    table = merge(name, "quick", tmp_path, [RETIRED / f"{name}.csv"]).set_index("run_id")
    pd.testing.assert_frame_equal(table.loc[old.index, old.columns], old, check_dtype=False)


def test_a_kept_lean_network_still_has_its_rows_error(tmp_path):
    shutil.copytree(RETIRED, tmp_path, dirs_exist_ok=True)
    row = pd.read_csv(tmp_path / "certificates.csv", dtype={"run_id": str}).iloc[0]
    graphs = graphs_of("medium", row.seed, 100).train[: row.train_size]
    found = losses(load_model("certificates", row, tmp_path), graphs)["capped"].mean()
    assert found == pytest.approx(row.train_capped, rel=1e-4)
