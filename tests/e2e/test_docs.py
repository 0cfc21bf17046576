"""The manual against the program."""

import re
import subprocess
from pathlib import Path

from support import ROOT, hearsay


def test_the_page_of_settings_is_current():
    assert hearsay("settings").stdout in (ROOT / "docs" / "settings.md").read_text()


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
