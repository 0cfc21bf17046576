"""The manual against the program."""

import re
import subprocess
from pathlib import Path

from support import ROOT, hearsay


def test_the_page_of_settings_is_current():
    page = (ROOT / "docs" / "settings.md").read_text()
    assert hearsay("settings").stdout in page
    for preset in ("somps", "linear", "best"):
        assert "".join(re.findall(r"^\| `model\..*\n", hearsay("settings", preset).stdout, re.MULTILINE)) in page


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *ROOT.glob("docs/*.md")]:
        for target, heading in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            linked = (page.parent / target if target else page).read_text(errors="replace")
            headings = re.findall(r"^#+ (.*)", linked, re.MULTILINE)
            assert not heading or heading in [text.lower().replace(" ", "-") for text in headings], (page, heading)


def test_the_demo_prints_scores_and_where_its_report_is():
    done = subprocess.run([ROOT / "launch" / "demo"], capture_output=True, text=True, check=True)
    assert re.search(r"^test +accuracy 0\.[6-9]|^test +accuracy 1\.0", done.stdout, re.MULTILINE)
    [report] = re.findall(r"^report: (/.*)$", done.stdout, re.MULTILINE)
    assert "Story embeddings" in Path(report).read_text()


def test_the_commands_in_the_readme_work(data, tmp_path):
    commands = re.findall(r"^launch/hearsay (.*?)(?: +#.*)?$", (ROOT / "README.md").read_text(), re.MULTILINE)
    assert len(commands) > 4
    (tmp_path / "today.csv").write_text("id,text\n1,a shocking claim\n")
    events = data / "events" / "Twitter15_label_All.txt"
    for command in commands:
        words = command.split()
        if words[:2] == ["fetch", "twitter15"]:
            words[:2] = ["import", "glan", data / "twitter15", "--events", events]
        elif "sweep" in words:
            words.append("--dry-run")
        elif words[-3] in ("mglan", "mglan-paper"):
            words += ["train.epochs=1", "embed.epochs=1", "model.word_dimensions=8", "model.filters=4"]
        assert hearsay(*words, cwd=tmp_path).stdout
