from types import SimpleNamespace

import numpy as np
import pytest
import torch
from torch import nn

from scanloom.networks.architecture import Architecture
from scanloom.networks.device import Device
from scanloom.networks.genotype import DOWN_OPERATIONS, NORMAL_OPERATIONS, UP_OPERATIONS, Edge, Genotype
from scanloom.networks.operations import make_operation
from scanloom.search.costs import price_gates
from scanloom.search.gates import Gate, GatedEdge
from scanloom.search.objective import Search
from scanloom.search.settings import SearchSettings
from scanloom.search.supernet import Supernet
from scanloom.search.trial import judge_trial
from scanloom.tasks.label_map.criterion import LabelMapCriterion
from scanloom.training.budget import Budget
from scanloom.training.loop import History, fit
from scanloom.training.sampling import PatchSampler, TrainingCase, find_anchors


def outline(strides, genotype=None):
    levels = len(strides) + 1
    return Architecture(1, 2, (8,) * levels, ((3,) * len(strides[0]),) * levels, strides, genotype)


def rigged_sampler(seed):
    """Each label is the sign of noise two pixels away on both axes. From the skip, only a dilated 3x3 reaches it."""
    noise = np.random.default_rng(seed).standard_normal((1, 200, 200), np.float32)
    label = (np.roll(noise[0], (2, 2), (0, 1)) > 0).astype(np.uint8)
    case = TrainingCase(noise, label[None], np.ones(1, bool), find_anchors([label == 1], label.shape))
    return PatchSampler([case], (16, 16), 4, (1, 1), augment=False)


def rigged_search(seed, method="gates"):
    torch.manual_seed(seed)
    supernet = Supernet(outline(((2, 2),)), nodes=1)
    samplers = rigged_sampler(seed), rigged_sampler(seed + 100)
    return Search(
        supernet, LabelMapCriterion(), *samplers, SearchSettings(method=method), Device("cpu", has_bfloat16=False)
    )


@pytest.mark.slow
def test_finds_the_one_operation_that_solves_a_rigged_task():
    found = []
    for seed in range(5):
        search = rigged_search(seed)
        fit(search, Budget(400, "steps"), seed=seed)
        found.append(search.supernet.genotype().up[0][0])
    assert found.count(Edge(0, "dilated_conv")) >= 4, found


def test_darts_mixes_all_operations_and_finds_it_too():
    search = rigged_search(0, "darts")
    fit(search, Budget(200, "steps"), seed=0)
    assert search.supernet.genotype().up[0][0] == Edge(0, "dilated_conv")
    edge, features = search.supernet.network.up_cells[0].edges[0], torch.randn(1, 8, 6, 6)
    shares = zip(edge.gate.probabilities(), edge.operations, strict=True)
    torch.testing.assert_close(edge(features), sum(float(share) * operation(features) for share, operation in shares))


@pytest.mark.parametrize("stride", [(2, 2), (2, 2, 2), (2, 2, 1)])
def test_every_operation_of_table_1_gives_its_size(stride):
    assert (len(DOWN_OPERATIONS), len(UP_OPERATIONS), len(NORMAL_OPERATIONS)) == (6, 4, 5)
    device, features = Device.named(), torch.randn(2, 8, *[6] * len(stride))
    for names, power in (DOWN_OPERATIONS, -1), (UP_OPERATIONS, 1), (NORMAL_OPERATIONS, 0):
        for name in names:
            output = device.forward(device.place(make_operation(name, 8, stride)), features)
            assert output.shape == (2, 8, *(6 * step**power for step in stride)), name


@pytest.mark.parametrize("strides", [((2, 2),) * 3, ((2, 2, 1), (2, 2, 2))])
@pytest.mark.parametrize("paths", [1, 2])
def test_only_the_drawn_paths_run(strides, paths):
    supernet, ran = Supernet(outline(strides), nodes=3), []
    edges = [module for module in supernet.modules() if isinstance(module, GatedEdge)]
    for operation in (operation for edge in edges for operation in edge.operations):
        operation.register_forward_hook(lambda module, *_: ran.append(module))
    random = np.random.default_rng(0)
    for gate in supernet.gates():
        gate.draw(paths, gate.probabilities(), random)
    images = torch.randn(2, 1, *[16] * len(strides[0]))
    supernet(images).square().mean().backward()

    assert len(ran) == paths * len(edges)
    for edge in edges:
        for index, operation in enumerate(edge.operations):
            assert all((p.grad is not None) == (index == edge.gate.drawn[0]) for p in operation.parameters())
    assert outline(strides, supernet.genotype()).build()(images).shape == (2, 2, *images.shape[2:])


def test_seven_nodes_give_the_papers_35_edges_a_cell():
    assert len(Supernet(outline(((2, 2),) * 2), nodes=7).gates()) == 2 * 35


def test_the_gate_gradient_is_proxylessnas_formula():
    torch.manual_seed(0)
    gate, operations = Gate(("a", "b", "c")), [nn.Linear(4, 4) for _ in range(3)]
    gate.alpha.data, gate.drawn = torch.tensor([0.3, -0.5, 1.0]), [2, 0]
    features, upstream = torch.randn(4), torch.randn(4)
    output = GatedEdge(gate, operations)(features)
    output.backward(upstream)

    by_gate = torch.stack([upstream @ operations[path](features) for path in gate.drawn])
    p = gate.alpha[gate.drawn].softmax(0)
    expected = by_gate @ (p[:, None] * (torch.eye(2) - p))
    assert torch.equal(output, operations[2](features))
    torch.testing.assert_close(gate.alpha.grad, torch.stack([expected[1], torch.tensor(0), expected[0]]))


def test_an_architecture_step_leaves_other_operations_their_probability():
    search = rigged_search(0)
    for step in range(0, 12, 3):
        before = [gate.probabilities() for gate in search.gates]
        search.step(step, 0.5, np.random.default_rng(step))
        for gate, old in zip(search.gates, before, strict=True):
            moved = np.flatnonzero(np.abs(gate.probabilities() - old) > 1e-6)
            assert set(moved) == set(gate.drawn)


def test_a_genotype_refuses_an_operation_of_the_wrong_set():
    with pytest.raises(ValueError, match="down cell"):
        Genotype(down=((Edge(0, "up_conv"),),), up=())


@pytest.mark.parametrize(
    ("steps", "dice", "wins", "reason"),
    [(300, 0.7, True, "won"), (300, 0.605, False, "did not beat"), (90, 0.7, False, "too short")],
)
def test_the_searched_network_must_lead_in_a_trial_long_enough_to_tell(steps, dice, wins, reason):
    unet, searched = (History(steps, curves={"validation_dice": [(steps, value)]}) for value in (0.6, dice))
    verdict, why = judge_trial(unet=unet, searched=searched)
    assert verdict == wins and reason in why


def test_the_chosen_network_has_the_supernets_weights():
    torch.manual_seed(0)
    supernet, images = Supernet(outline(((2, 2),) * 2), nodes=1), torch.randn(2, 1, 16, 16)
    for gate in supernet.gates():
        gate.drawn = [int(nn.init.normal_(gate.alpha).argmax())]
    network = outline(((2, 2),) * 2, supernet.genotype()).build()
    network.load_state_dict(supernet.chosen_network().state_dict())
    torch.testing.assert_close(network(images), supernet(images))


@pytest.mark.parametrize("timed", [False, True])
def test_with_nothing_to_learn_the_search_turns_to_cheap_operations(timed):
    search = rigged_search(0)
    search.task = SimpleNamespace(loss=lambda logits, *_: 0 * logits.sum())
    price_gates(search.supernet, torch.zeros(4, 1, 16, 16), search.device, timed=timed)
    assert search.measure()["expected_cost"] == pytest.approx(1)
    assert fit(search, Budget(90, "steps"), seed=0).last("expected_cost") < 1
    assert timed or search.supernet.genotype().up[0][0] == Edge(0, "identity")
