from pathlib import Path

import pytest
from collection import Collection
from support import DATA, hearsay


@pytest.fixture(scope="session")
def data() -> Path:
    if not (DATA / "twitter15").is_dir():
        pytest.skip(f"no real data in {DATA}; set HEARSAY_DATA")
    return DATA


@pytest.fixture(scope="session")
def demo(tmp_path_factory) -> Path:
    path = tmp_path_factory.mktemp("demo") / "demo.h5"
    hearsay("synth", "demo", "-o", path)
    return path


@pytest.fixture(scope="session")
def small(tmp_path_factory) -> Path:
    return Collection().save(tmp_path_factory.mktemp("small") / "tables")


@pytest.fixture(scope="session")
def health(tmp_path_factory) -> Path:
    path = tmp_path_factory.mktemp("health") / "health.h5"
    hearsay("synth", "health", "--scale", 0.025, "-o", path)
    return path
