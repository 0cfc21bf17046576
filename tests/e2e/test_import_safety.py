"""Archives, failures and interruptions."""

import gzip
import io
import os
import resource
import signal
import subprocess
import tarfile
import time
import zipfile

import h5py
import pytest
from support import command, hearsay

STORIES = b"id,text\n1,a\n2,b\n"


@pytest.fixture
def old(tmp_path):
    """An earlier corpus, alone in its folder."""
    (tmp_path / "stories.csv").write_bytes(STORIES)
    hearsay("import", "tables", tmp_path / "stories.csv", "-o", tmp_path / "out" / "corpus.h5")
    return tmp_path / "out" / "corpus.h5"


def write_tar(path, *members):
    with tarfile.open(path, "w:gz") as archive:
        for name, contents, link in members:
            info = tarfile.TarInfo(name)
            info.size, info.linkname, info.type = len(contents), link, tarfile.SYMTYPE if link else tarfile.REGTYPE
            archive.addfile(info, io.BytesIO(contents))
    return path


def test_archives_give_the_same_corpus_as_their_folder(tmp_path, old):
    with zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("données/stories.csv", STORIES)
        archive.writestr("__MACOSX/données/._stories.csv", b"\0")
    (tmp_path / "packed").mkdir()
    (tmp_path / "packed" / "stories.csv.gz").write_bytes(gzip.compress(STORIES))
    for source in (
        tmp_path / "a.zip",
        tmp_path / "packed",
        write_tar(tmp_path / "a.tgz", ("./stories.csv", STORIES, "")),
    ):
        hearsay("import", "tables", source, "-o", tmp_path / "new.h5")
        assert (tmp_path / "new.h5").read_bytes() == old.read_bytes()


def test_an_archive_writes_nothing_by_its_members_names(tmp_path):
    spool = tmp_path / "deep" / "spool"
    spool.mkdir(parents=True)
    options = {"cwd": spool, "env": os.environ | {"TMPDIR": str(spool)}}
    archive = tmp_path / "a.tar.gz"
    for name in ("../escaped.csv", str(tmp_path / "escaped.csv")):
        write_tar(archive, ("stories.csv", STORIES, ""), (name, b"x", ""))
        done = hearsay("import", "tables", archive, "-o", tmp_path / "c.h5", status=2, **options)
        assert "points outside the archive" in done.stderr
    write_tar(archive, ("stories.csv", STORIES, ""), ("link", b"", str(tmp_path)), ("link/escaped.txt", b"x", ""))
    done = hearsay("import", "tables", archive, "-o", tmp_path / "c.h5", **options)
    assert "skipped links and devices in an archive: 1" in done.stdout
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.tar.gz", "c.h5", "deep", "spool"]


def test_archives_past_the_limits_are_refused(tmp_path):
    huge = tarfile.TarInfo("stories.csv")
    huge.size = 1 << 32
    (tmp_path / "huge.tar.gz").write_bytes(gzip.compress(huge.tobuf() + bytes(1 << 20)))
    write_tar(tmp_path / "deep.tar.gz", ("a/" * 40 + "stories.csv", STORIES, ""))
    whole = write_tar(tmp_path / "cut.tar.gz", ("stories.csv", os.urandom(100_000), "")).read_bytes()
    (tmp_path / "cut.tar.gz").write_bytes(whole[:50_000])
    for name, message in {"huge": "unpacks to more than the limit", "deep": "nest deeper", "cut": "truncated"}.items():
        done = hearsay("import", "tables", tmp_path / f"{name}.tar.gz", "-o", tmp_path / "c.h5", status=2, timeout=20)
        assert message in done.stderr


def test_a_failed_import_leaves_the_old_corpus(tmp_path, old):
    before = old.read_bytes()
    table = tmp_path / "stories.csv"
    assert "would be overwritten" in hearsay("import", "tables", tmp_path, "-o", table, status=2).stderr

    def fill_disk():
        signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
        resource.setrlimit(resource.RLIMIT_FSIZE, (50_000, 50_000))

    assert "cannot write" in hearsay("import", "tables", table, "-o", old, status=1, preexec_fn=fill_disk).stderr
    table.write_bytes(STORIES + b"2,again\n")
    done = hearsay("import", "tables", table, "-o", old, status=2)
    assert "stories.csv:4" in done.stderr
    assert done.stdout == ""
    assert old.read_bytes() == before
    assert list(old.parent.iterdir()) == [old]


def test_a_killed_import_leaves_the_old_corpus(tmp_path, old):
    before = old.read_bytes()
    (tmp_path / "posts.csv").write_bytes(b"story,kind,text\n" + b"1,reply,a\n2,reply,b\n" * 1_000_000)
    with subprocess.Popen(command("import", "tables", tmp_path, "-o", old)) as process:
        while not any(path != old and path.stat().st_size > 1_000_000 for path in old.parent.iterdir()):
            assert process.poll() is None
            time.sleep(0.001)
        process.kill()
    assert process.returncode == -signal.SIGKILL
    assert old.read_bytes() == before

    hearsay("import", "tables", tmp_path, "-o", old)
    assert list(old.parent.iterdir()) == [old]
    with h5py.File(old) as corpus:
        assert list(corpus["stories/post_offsets"]) == [0, 1_000_000, 2_000_000]
