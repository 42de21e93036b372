from ast import literal_eval
from functools import partial

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from torch import nn
from torch.nn import functional as F
from torch.utils.data import TensorDataset

from lib.networks import Diverged, PairNetwork, ReluLSTM, ReluRNN, predict, train
from lib.networks.sets import GNN

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


def line(count=128, noise=0.0):
    torch.manual_seed(0)
    x = torch.randn(count, 3)
    return x, x @ torch.tensor([[1.0], [-2.0], [0.5]]) + 3 + noise * torch.randn(count, 1)


def test_finds_the_least_squares_solution():
    x, y = line(noise=0.3)
    model = nn.Linear(3, 1)
    train(model, (x, y), (x, y), epochs=300, batch_size=128, learning_rate=0.1, progress=False)
    exact = torch.linalg.lstsq(torch.column_stack([x, torch.ones(len(x))]), y).solution[:, 0]
    torch.testing.assert_close(torch.cat([model.weight[0], model.bias]), exact, atol=5e-3, rtol=0)


def test_stops_early_and_restores_the_best_weights():
    x, y = line()
    model, half = nn.Linear(3, 1), y / 2  # training passes the validation optimum on its way
    history = train(model, (x, y), (x, half), learning_rate=0.05, patience=4, progress=False)
    assert 0 < history.best_epoch == len(history.validation_loss) - 5 < 95
    restored = nn.functional.mse_loss(predict(model, x), half).item()
    assert restored == pytest.approx(min(history.validation_loss))
    assert restored < history.validation_loss[-1]


def test_another_measure_can_choose_the_epoch():
    data = line()
    history = train(
        nn.Linear(3, 1),
        data,
        data,
        validation_loss=lambda output, y: -(output - y).square().mean(),
        epochs=5,
        progress=False,
    )
    assert history.best_epoch == 0 and history.train_loss[-1] < history.train_loss[0]


def test_the_seed_fixes_the_shuffling():
    def losses(seed):
        data = line()
        return train(nn.Linear(3, 1), data, data, epochs=3, seed=seed, progress=False).train_loss

    assert losses(1) == losses(1) != losses(2)


def test_divergence_is_reported_and_leaves_finite_weights():
    torch.manual_seed(0)
    model, data = ReluRNN([8]), (torch.ones(64, 324), torch.full((64,), 100.0))
    with pytest.raises(Diverged, match="epoch.*smaller learning_rate"):
        train(model, data, data, learning_rate=5.0, decay=False, progress=False)
    assert predict(model, data[0]).isfinite().all()


def test_after_step_keeps_the_constraints():
    model, data = ReluRNN([4]), (torch.rand(64, 5), torch.full((64,), 9.0))
    train(model, data, data, epochs=30, learning_rate=0.2, after_step=model.project, progress=False)
    assert 0.7 < predict(model, data[0]).max() <= 1


def test_progress_is_shown(capsys):
    data = line()
    train(nn.Linear(3, 1), data, data, epochs=2)
    assert "4/4" in capsys.readouterr().err


@pytest.mark.parametrize(
    "change, message",
    [
        ({"training": (torch.ones(4, 3), torch.ones(5, 1))}, "4 inputs and 5 targets"),
        ({"validation": (torch.ones(0, 3), torch.ones(0, 1))}, "validation has 0 inputs"),
        ({"training": (torch.ones(4, 3), torch.ones(4))}, r"shape \(4,\), the outputs \(4, 1\)"),
        ({"training": (torch.ones(4, 3) * torch.nan, torch.ones(4, 1))}, "training holds.*NaN"),
        ({"epochs": 0}, "epochs"),
        ({"learning_rate": float("nan")}, "learning_rate"),
    ],
)
def test_bad_input_is_named(change, message):
    with pytest.raises(ValueError, match=message):
        train(nn.Linear(3, 1), **{"training": line(), "validation": line()} | change)


@needs_gpu
@pytest.mark.parametrize("name", ["rnn", "constrained", "lstm", "pair", "muon"])
def test_replayed_steps_on_cuda_follow_the_cpu(name):
    def losses(device):
        torch.manual_seed(0)
        upper = torch.randint(2, (256, 5, 5)).triu(1)
        x = upper + upper.mT
        model = {"lstm": ReluLSTM(8), "pair": PairNetwork(8, 2)}.get(name, ReluRNN([16, 4]))
        data = (x if name == "pair" else x.flatten(1)), x.sum((1, 2)) / 20
        project = model.project if name == "constrained" else None
        model.to(device, torch.float64)  # Adam magnifies the rounding of tensor cores
        options = {"after_step": project, "optimiser": "muon" if name == "muon" else "adam"}
        return train(model, data, data, epochs=5, progress=False, **options).train_loss

    assert losses("cuda") == pytest.approx(losses("cpu"), rel=1e-3)


def trained(data, build=lambda: nn.Linear(3, 1), **options):
    torch.manual_seed(0)
    model = build()
    return model, train(model, data, data, **{"epochs": 4, "progress": False} | options)


@pytest.mark.parametrize("kind", [int, np.int32, np.int64, np.float32, torch.tensor])
def test_a_setting_may_be_any_kind_of_number(kind):
    whole = dict(learning_rate=1, batch_size=16, seed=3, epochs=4, patience=9, weight_decay=0)
    _, wanted = trained(line(), **whole | {"learning_rate": 1.0})
    assert trained(line(), **{k: kind(v) for k, v in whole.items()})[1] == wanted
    assert wanted.train_loss[-1] < wanted.train_loss[0] / 10


@pytest.mark.parametrize("form", [np.array, pd.DataFrame, np.ndarray.tolist, np.asfortranarray])
def test_data_may_be_any_kind_of_array(form):
    data = line()
    given = tuple(form(part.numpy()) for part in data)
    model, history = trained(given)
    assert history == trained(data)[1]
    assert torch.equal(predict(model, given[0]), predict(model, data[0]))


@pytest.mark.parametrize("kind", [np.uint8, np.int32, np.int64])
def test_integers_are_tokens_for_an_embedding_and_amounts_for_the_rest(kind):
    tokens = np.arange(128).astype(kind) % 4
    options = dict(loss=nn.CrossEntropyLoss(), learning_rate=0.5, epochs=10)
    model, _ = trained((tokens, 3 - tokens), lambda: nn.Embedding(4, 4), **options)
    assert predict(model, tokens[:4]).argmax(1).tolist() == [3, 2, 1, 0]
    layer = nn.Linear(4, 1)
    assert predict(layer, tokens[None, :4]) == layer(torch.arange(4.0))


@pytest.mark.parametrize("loss", [nn.MSELoss(), nn.functional.l1_loss, nn.HuberLoss()])
def test_no_loss_broadcasts_its_targets(loss):
    x, y = line()
    with pytest.raises(ValueError, match="targets have shape"):
        trained((x, y[:, 0]), loss=loss)


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
@pytest.mark.parametrize("stop", [3, 9, 11])
def test_training_goes_on_from_a_checkpoint_to_the_same_bits(optimiser, stop, tmp_path):
    def build():
        hidden = [nn.Linear(3, 16), nn.BatchNorm1d(16), nn.Dropout(0.3), nn.Linear(16, 16)]
        return nn.Sequential(*hidden, nn.Linear(16, 1))

    def count():
        steps.append(1)
        if len(steps) == stop:
            raise KeyboardInterrupt

    data, steps = line(), []
    options = dict(epochs=6, optimiser=optimiser, learning_rate=0.05)
    wanted, history = trained(data, build, **options)
    options |= dict(checkpoint=tmp_path / "saved", after_step=count)
    with pytest.raises(KeyboardInterrupt):
        trained(data, build, **options)
    model, resumed = trained(data, build, **options)
    assert resumed == history and len(steps) == 13 and resumed.earlier_seconds > 0
    torch.testing.assert_close(model.state_dict(), wanted.state_dict(), rtol=0, atol=0)
    with pytest.raises(ValueError, match="other learning_rate, data"):
        trained(line(64), build, **options | {"learning_rate": 0.1})


@pytest.mark.parametrize("clip", [None, 0.5])
def test_the_steps_are_those_of_torch_to_the_last_bit(clip):
    def build():
        return nn.Sequential(nn.Linear(3, 8), nn.ReLU(), nn.Linear(8, 1))

    x, y = line()
    options = dict(learning_rate=0.02, weight_decay=0.1, decay=False, batch_size=32, clip=clip)
    ours, history = trained((x, y), build, **options)
    torch.manual_seed(0)
    theirs, shuffler = build(), torch.Generator().manual_seed(0)
    adam = torch.optim.AdamW(theirs.parameters(), torch.tensor(0.02), weight_decay=0.1, fused=True)
    for _ in range(history.best_epoch + 1):
        for rows in torch.randperm(128, generator=shuffler).split(32):
            adam.zero_grad()
            F.mse_loss(theirs(x[rows]), y[rows]).backward()
            if clip:
                nn.utils.clip_grad_norm_(theirs.parameters(), clip, foreach=True)
            adam.step()
    torch.testing.assert_close(ours.state_dict(), theirs.state_dict(), rtol=0, atol=0)


class Then(nn.Module):
    """A linear layer inside any function of it and of the inputs."""

    def __init__(self, function, outputs=1):
        super().__init__()
        self.layer, self.function = nn.Linear(3, outputs), function

    def forward(self, x):
        return self.function(self.layer, x)


@pytest.mark.parametrize(
    "change",
    [
        {"build": lambda: Then(lambda layer, x: layer(x.tanh()), 2)},
        {
            "build": lambda: Then(
                lambda layer, x: layer(F.dropout(x.relu(), 0.1, layer.training)), 2
            )
        },
        {"loss": nn.CrossEntropyLoss(weight=torch.tensor([1.0, 30.0]))},
        {"validation_loss": lambda outputs, y: (outputs.argmax(1) != y).float().mean()},
        {"after_step": lambda: None},
    ],
)
def test_a_checkpoint_serves_no_other_training(change, tmp_path):
    x, y = line()
    data = x, y[:, 0] > 3
    options = {"build": lambda: Then(lambda layer, x: layer(x.relu()), 2)}
    options |= {"loss": nn.CrossEntropyLoss(weight=torch.ones(2)), "checkpoint": tmp_path / "saved"}
    _, history = trained(data, **options)
    with pytest.raises(ValueError, match="was saved with"):
        trained(data, **options | change)
    assert trained(data, **options)[1] == history


@pytest.mark.parametrize(
    "form", [torch.clone, lambda x: x.numpy().copy(), lambda x: list(x.clone())]
)
def test_a_model_or_a_loss_that_works_in_place_spoils_nothing(form):
    x, y = line()
    data = form(x), y.clone()
    _, wanted = trained(
        (x, y),
        lambda: Then(lambda layer, x: layer(x / 4)),
        loss=lambda o, y: (o - 2 * y).square().mean(),
    )
    model, history = trained(
        data,
        lambda: Then(lambda layer, x: layer(x.div_(4))),
        loss=lambda o, y: (o - y.mul_(2)).square().mean(),
    )
    predict(model, data[0])
    assert history == wanted and np.array_equal(data[0], x) and torch.equal(data[1], y)


def test_a_collate_that_works_in_place_spoils_nothing():
    def collate(pairs):
        for numbers, tokens in pairs:
            numbers /= 4
            tokens += [0]
        return torch.stack([numbers for numbers, _ in pairs])

    x, model = line(5)[0], nn.Linear(3, 1)
    pairs = [(row, [7]) for row in x.clone()]
    torch.testing.assert_close(predict(model, pairs, collate=collate), model(x / 4))
    assert all(torch.equal(row, x[k]) and tokens == [7] for k, (row, tokens) in enumerate(pairs))


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_steps_too_small_for_bfloat16_add_up(optimiser, tmp_path):
    x = torch.randn(256, 16, generator=torch.Generator().manual_seed(0))

    def learned(dtype, **options):
        model = nn.Linear(16, 16, bias=False, dtype=dtype)
        nn.init.constant_(model.weight, 0.6)
        options |= dict(epochs=30, optimiser=optimiser, progress=False)
        train(model, (x, 3 * x), (x, 3 * x), **options)
        return model.weight.float()

    wanted, found = learned(torch.float32), learned(torch.bfloat16)
    assert (wanted - 0.6).abs().max() > 0.03
    torch.testing.assert_close(found, wanted, atol=0.01, rtol=0)

    def stop():
        if next(steps) == 50:
            raise KeyboardInterrupt

    steps, options = iter(range(200)), dict(after_step=stop, checkpoint=tmp_path / "saved")
    with pytest.raises(KeyboardInterrupt):
        learned(torch.bfloat16, **options)
    assert torch.equal(learned(torch.bfloat16, **options), found)


def test_a_layer_set_to_eval_stays_so_but_a_whole_model_wakes():
    x, y = line()
    model = nn.Sequential(nn.BatchNorm1d(3).eval(), nn.BatchNorm1d(3), nn.Linear(3, 1))
    predict(model, x)
    train(model, (x, y), (x, y), epochs=1, progress=False)
    assert [layer.training for layer in model] == [False, True, True]
    assert not model[0].running_mean.any() and model[1].running_mean.all()
    train(model.eval(), (x, y), (x, y), epochs=1, progress=False)
    assert model[0].running_mean.all() and not model.training


def test_an_epoch_is_never_chosen_by_nan():
    def scripted(*values):
        left = iter(values)
        return trained(line(), validation_loss=lambda outputs, y: torch.tensor(next(left)))[1]

    assert scripted(np.nan, 2.0, 1.0, np.nan).best_epoch == 2
    with pytest.raises(Diverged, match="validation_loss was nan in every epoch"):
        scripted(*[np.nan] * 4)


def rmse(outputs, y):
    return (outputs - y).square().mean().sqrt()


def test_a_loss_that_would_teach_nothing_is_refused():
    x, y = line()
    flat, column = (x, y[:, 0]), (x, (y > 3).float())

    def picked(outputs, y):
        return rmse(outputs[:, 0], y)

    for data, options in [
        (flat, {"loss": rmse}),
        (flat, {"loss": picked, "validation_loss": rmse}),
        ((x, y), {"loss": rmse, "build": lambda: Then(lambda layer, x: layer(x)[:, 0])}),
        ((x, y), {"loss": lambda outputs, y: rmse(outputs.squeeze(), y)}),
        ((x, y), {"loss": lambda outputs, y: rmse(outputs, y.unsqueeze(1))}),
        (column, {"loss": lambda outputs, y: F.cross_entropy(outputs, y)}),
    ]:
        with pytest.raises(ValueError, match="cannot tell right answers from wrong"):
            trained(data, **options)
    for loss in F.cross_entropy, partial(F.cross_entropy, label_smoothing=0.1):
        with pytest.raises(ValueError, match="needs an output for each class"):
            trained(column, loss=loss)
    trained((x, y.double() + 1e9))  # all one number in 32 bits, which is no fault of the loss
    trained((x, (4 * y).abs().round()), loss=nn.PoissonNLLLoss())  # whose exp(output) drowns all
    for targets in y + 50, y[:, 0] + 50:  # each far above its logarithm, so no order matters
        trained((x, targets), loss=lambda outputs, y: F.l1_loss(outputs.view_as(y), y.log()))
    with pytest.raises(ValueError, match="cannot learn from them"):
        trained(column, loss=lambda outputs, y: ((outputs > 0) != y).float().mean())
    assert trained(flat, loss=picked)[1] == trained((x, y), loss=rmse)[1]


@pytest.mark.parametrize("outputs, shape", [(4, (5, 4)), (1, (5,))])
@pytest.mark.parametrize("batch_size", [1, 2, 5])
def test_a_model_may_end_in_squeeze(outputs, shape, batch_size):
    x = line(5)[0]
    model = Then(lambda layer, x: layer(x).squeeze(), outputs)
    train(model, *[(x, torch.ones(shape))] * 2, batch_size=batch_size, epochs=1, progress=False)
    torch.testing.assert_close(predict(model, x, batch_size), model(x))
    torch.testing.assert_close(predict(model, x[:1]), model(x)[:1])


@pytest.mark.parametrize("optimiser", ["adam", "muon"])
def test_sparse_gradients_and_extra_state(optimiser, tmp_path):
    class Noted(nn.Embedding):
        def get_extra_state(self):
            return {"vocabulary": ["a", "b"]}

        def set_extra_state(self, state):
            assert state == self.get_extra_state()

    data = torch.arange(128) % 16, torch.eye(16).repeat(8, 1)
    options = dict(optimiser=optimiser, learning_rate=0.1)
    _, wanted = trained(data, lambda: nn.Embedding(16, 16), **options)
    _, history = trained(
        data, lambda: Noted(16, 16, sparse=True), checkpoint=tmp_path / "f", **options
    )
    assert history.train_loss == pytest.approx(wanted.train_loss)


@pytest.mark.parametrize(
    "build, shape",
    [
        (lambda: GNN(2, 1, 16, 2, "max"), (8, 3, 2)),
        (lambda: ReluRNN([4]), (8, 5)),
        (lambda: ReluLSTM(4), (8, 5)),
    ],
)
def test_the_fused_networks_work_in_bfloat16(build, shape):
    torch.manual_seed(0)
    model, x = build(), torch.randn(shape)
    wanted = predict(model, x)
    torch.testing.assert_close(predict(model.bfloat16(), x).float(), wanted, atol=0.03, rtol=0.03)
    history = train(model, *[(x, wanted + 1)] * 2, epochs=3, learning_rate=0.003, progress=False)
    assert history.train_loss[-1] < history.train_loss[0]


def test_large_tokens_are_not_rounded_on_the_way():
    class Lookup(nn.Embedding):
        def forward(self, x):
            return super().forward(x.long())

    model, tokens = Lookup(400, 2).bfloat16(), torch.arange(300, 400)
    assert torch.equal(predict(model, tokens), model.weight[300:])


class Joined(nn.Linear):
    def forward(self, left, right):
        return super().forward(torch.cat([left, right], 1))


class Whole(nn.Linear):
    def forward(self, parts):
        return super().forward(torch.cat([parts["left"], parts["right"]], 1))


@pytest.mark.parametrize(
    "kind, form, collate",
    [
        (nn.Linear, scipy.sparse.coo_matrix, None),
        (nn.Linear, TensorDataset, None),
        (nn.Linear, tuple, None),
        (
            nn.Linear,
            lambda x: [repr(row) for row in x.tolist()],
            lambda rows: torch.tensor([*map(literal_eval, rows)]),
        ),
        (Joined, lambda x: (x[:, :1], pd.DataFrame(x[:, 1:].double().numpy())), None),
        (Joined, lambda x: {"right": x[:, 1:], "left": x[:, :1].tolist()}, None),
        (Joined, lambda x: TensorDataset(x[:, :1], x[:, 1:]), None),
        (Whole, lambda x: [{"left": row[:1], "right": row[1:]} for row in x], None),
    ],
)
def test_every_form_of_input_trains_alike(kind, form, collate):
    x, y = line()
    model, history = trained((form(x), y), lambda: kind(3, 1), collate=collate)
    assert history == trained((x, y))[1]


def test_ragged_inputs_are_told_of_collate():
    with pytest.raises(ValueError, match="different lengths, give collate"):
        predict(nn.Linear(2, 1), [[1, 2], [3, 4], [5]])
    with pytest.raises(ValueError, match="holds graphs.*give collate"):
        predict(nn.Linear(2, 1), [nx.path_graph(2)] * 3)
