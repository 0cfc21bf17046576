"""report.html, in a real browser."""

import csv
import io
import json
import re
import shlex
import shutil
from urllib.parse import unquote
from xml.etree import ElementTree

import numpy as np
import pytest
from browser import Browser
from collection import LABELS, Collection
from runs import BRIEF, read_csv, train
from sklearn.manifold import TSNE, trustworthiness
from support import hearsay

NAMES = dict(zip(LABELS, ["<img src=x.png onerror=alert(1)>", '=1+"&amp;"', "谣言 $&{}"], strict=True))
TEXT = "=SUM(A1) </td><script>alert(1)</script> 网传消息 \x01"


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (program := shutil.which("chromium")):
        pytest.skip("no chromium on PATH")
    browser = Browser(program, tmp_path_factory.mktemp("profile"))
    yield browser
    browser.close()


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    """Its folder, ids, labels and texts are markup, formulas and Chinese, and it is sure to make mistakes."""
    folder, collection = tmp_path_factory.mktemp("page"), Collection(150)
    for story in collection.stories:
        story.update(id=f"@<b>{story['id']}", label=NAMES[story["label"]], text=TEXT + story["text"])
    for post in collection.posts:
        post["story"] = f"@<b>{post['story']}"
    for story in collection.part("test")[:6]:
        story["label"] = NAMES["true"]
    return train(collection.save(folder / "tables"), folder / "+<i>it's", *BRIEF, "graph.scope=all", "embed.epochs=4")


@pytest.fixture(scope="module")
def pages(run, tmp_path_factory):
    """The run's own page, and after it one with a curve by deadline and a comparison."""
    folder = tmp_path_factory.mktemp("pages")
    copy = shutil.copytree(run.folder, folder / "<u>copy")
    hearsay("evaluate", copy, "--cutoffs", "0,30m")
    hearsay("report", f"@<s>={run.folder}", copy, "-o", folder / "comparison.html")
    return [run.folder / "report.html", copy / "report.html", folder / "comparison.html"]


@pytest.mark.parametrize("width", [360, 1280])
def test_a_page_opens_with_no_error_request_or_markup_and_fits(browser, pages, width):
    for page in pages:
        browser.open(page, width)
        assert browser.complaints() == []
        assert browser.requests() == [page.as_uri()]
        assert browser.texts("img, b, i, u, s, main script") == []
        assert set(NAMES.values()) <= set(browser.texts("th"))
        assert browser.evaluate("document.documentElement.scrollWidth") == width


def test_it_shows_the_runs_results(browser, run, pages):
    browser.open(pages[0])
    assert browser.texts("h1") == [run.folder.name]
    assert browser.texts("dd")[0].startswith(f"{run.metrics['test']['accuracy']:.3f}")
    assert {"Loss", "Confusion matrix", "Calibration", "Story embeddings", "Where the time went"} <= set(
        browser.texts("h3")
    )
    assert {"largest class", "nearest in time", "linear"} <= set(browser.texts("svg text"))
    assert any(text.startswith(TEXT[:-1]) for text in browser.texts("td"))
    assert shlex.split(browser.texts("pre")[0])[:3] == ["hearsay", "evaluate", str(run.folder)]
    for page in pages[1:]:
        browser.open(page)
        assert {"0", "30m", "uncut"} <= set(browser.texts("svg text"))


def saved(browser, page, name, folder):
    browser.open(page)
    return browser.save(f"a[download='{name}']", folder)


def test_plots_are_saved_as_svg_and_their_data_as_csv(browser, run, pages, tmp_path):
    drawing = ElementTree.parse(saved(browser, pages[0], "story-embeddings.svg", tmp_path))
    assert set(NAMES.values()) <= {text.text for text in drawing.iter("{http://www.w3.org/2000/svg}text")}
    log = [json.loads(line) for line in (run.folder / "log.jsonl").read_text().splitlines()]
    curve = read_csv(saved(browser, pages[0], "loss.csv", tmp_path))
    assert [float(row["Cross-entropy"]) for row in curve if row["series"] == "training"] == [
        epoch["loss"] for epoch in log
    ]
    points = json.loads((pages[1].parent / "deadlines.json").read_text())["points"]
    kept = read_csv(saved(browser, pages[1], "what-each-deadline-kept.csv", tmp_path))
    assert [(int(row["Posts"]), float(row["Accuracy"])) for row in kept] == [
        (point["posts"], point["test"]["accuracy"]) for point in points
    ]
    mistakes = read_csv(saved(browser, pages[0], "the-most-confident-mistakes.csv", tmp_path))
    wrong = [
        chances.max()
        for row, chances in zip(run.rows("test"), run.probabilities("test"), strict=True)
        if row["label"] != row["predicted"]
    ]
    assert [float(row["Probability"]) for row in mistakes] == sorted(wrong, reverse=True)[:12]


def tables_in(page):
    links = re.findall(r'download="([^"]*\.csv)" href="data:[^,]*,([^"]*)"', page.read_text())
    return {name: list(csv.reader(io.StringIO(unquote(data)))) for name, data in links}


def test_a_formula_stays_text_in_every_csv(pages):
    cells = {cell for page in pages for table in tables_in(page).values() for row in table for cell in row}
    assert "'" + NAMES["true"] in cells
    assert [cell for cell in cells if re.match(r"[=+@\t\r]|-(?![\d.e-]+$)", cell)] == []


def test_the_map_keeps_neighbours_together_as_scikit_learns_does(run, pages):
    vectors = run.vectors()
    rows = tables_in(pages[0])["story-embeddings.csv"][1:]
    ours = np.array([row[1:3] for row in rows], dtype=float)
    stories = np.array([vectors.pop(row[-1].removeprefix("'")) for row in rows])
    theirs = TSNE(metric="cosine", random_state=0).fit_transform(stories)
    assert not vectors
    assert trustworthiness(stories, ours, metric="cosine") > trustworthiness(stories, theirs, metric="cosine") - 0.02
