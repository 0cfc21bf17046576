"""SOMPS-Net against plain PyTorch, NumPy and SciPy, at the paper's sizes."""

import subprocess

import pytest
from collection import WORDS, Collection
from peers.somps_net import Records, Trainer
from runs import dump, relative_error
from support import ROOT

TOLERANCE = 1e-4
PLAIN = ("model.dropout=0", "split.kind=given", "train.batch=12", "train.label_smoothing=0.1", "model.lstm_units=100")
SGD = ("train.optimiser=sgd", "train.lr=0.05", "train.weight_decay=0.01")


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """The first batch holds every odd story."""
    made = Collection(45).add_society()
    bare, nameless, no_reposts, crowded, *_, last = made.part("train")
    for story in (bare, nameless, no_reposts, crowded):
        made.remove_posts(story)
    last["label"] = "false"
    made.add_post(nameless, None, 3, "word1 unheard word2")
    made.add_post(nameless, None, 4, "word1")
    made.add_post(no_reposts, "fan0-0", None, made.sentence(3))
    for minute in range(40):
        made.add_post(crowded, f"anyone{minute}", minute, made.sentence(1 + minute))
        made.add_post(crowded, f"fan{minute % 3}-{minute % 13}", minute)
        made.posts[-1]["text"] = made.sentence(5)
    return made.save(tmp_path_factory.mktemp("awkward") / "tables")


@pytest.fixture(scope="module")
def frozen(tmp_path_factory):
    path = tmp_path_factory.mktemp("vectors") / "vectors.txt"
    path.write_text("".join(f"{word} {row / 10} {row % 3 - 1} 1\n" for row, word in enumerate(WORDS)))
    return f"text.vectors={path}"


@pytest.mark.parametrize("preset", ["somps", "somps-sig", "somps-pns"])
def test_outputs_and_gradients_match(preset, corpus, frozen, tmp_path, record_property):
    """They are taken after an epoch, which has moved the biases from 0."""
    overrides = *PLAIN, *SGD, *([frozen] if preset == "somps-sig" else [])
    ours = dump("epoch", corpus, tmp_path / "epoch.h5", *overrides, config=preset)
    oracle = Trainer(ours)
    if preset != "somps-pns":
        assert oracle.model.records.taken[ours["batch"][:4]].tolist() == [[0, 0], [0, 0], [1, 0], [32, 32]]
    logits, loss = oracle.backward(ours["batch"])
    errors = {"logits": relative_error(ours["logits"], logits.numpy()), "loss": abs(ours["loss"][0] - loss.item())}
    expected = {name: value.grad for name, value in oracle.model.named_parameters() if value.requires_grad}
    for name, gradient in oracle.model.translate(ours.group("gradients")).items():
        assert gradient.any(), name
        errors[name] = relative_error(gradient.numpy(), expected.pop(name).numpy())
    if preset == "somps":
        rows = expected.pop("words.weight").numpy()[ours["tables/words/touched"]]
        errors["words"] = relative_error(ours["tables/words/gradients"], rows)
    assert not expected
    record_property("error", max(errors.values()))
    assert max(errors.values()) < TOLERANCE, errors


def test_an_epoch_of_sgd_with_momentum_matches(corpus, frozen, tmp_path):
    before, after = (
        dump(what, corpus, tmp_path / what, *PLAIN, *SGD, frozen, config="somps") for what in ("step", "epoch")
    )
    oracle = Trainer(before)
    oracle.epoch(before.training_stories())
    for name, actual in oracle.model.state_of(after).items():
        assert relative_error(actual.numpy(), oracle.model.state_dict()[name].numpy()) < TOLERANCE, name
    assert relative_error(after["logits"], before["logits"]) > 0.1


def test_words_are_averaged_position_by_position(corpus, frozen, tmp_path):
    records = Records(dump("step", corpus, tmp_path / "frozen.h5", *PLAIN, frozen, config="somps"))
    # "word1 unheard word2" and "word1".
    expected = [0.1, 0, 1, 0, 0, 0, 0.1, 0.5, 0.5] + [0] * 51
    assert records.text[0][1].flatten().tolist() == pytest.approx(expected)
    bags = Records(dump("step", corpus, tmp_path / "trained.h5", *PLAIN, config="somps"))
    assert bags.sizes[1].tolist() == [1, 0, 1] + [0] * 37
    assert bags.weights[1].tolist() == [1, 0.5]


def test_the_benchmark_finds_the_peers_features_equal():
    settings = "train.epochs=1", "model.lstm_units=8", "model.min_stories=1"
    command = [ROOT / "benchmarks" / "somps", "speed", "--scale", "0.02", *settings]
    done = subprocess.run(command, capture_output=True, text=True, timeout=600)
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("| Features |") == 1
    assert done.stdout.count("| An epoch") == 4
