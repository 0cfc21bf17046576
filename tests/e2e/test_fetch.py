"""Every test runs against its own server on the loopback interface."""

import os
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import hearsay


@pytest.fixture
def fetch(tmp_path):
    """fetch(answer, *options): `answer(paths so far)` gives a status and a body, or None to stall."""
    finished = threading.Event()

    def run(answer, *options, status, name="twitter16"):
        paths = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                paths.append(self.path)
                if (reply := answer(paths)) is None:
                    finished.wait()
                    return
                self.send_response(reply[0])
                self.send_header("Content-Length", str(len(reply[1])))
                self.end_headers()
                self.wfile.write(reply[1])

        with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
            threading.Thread(target=server.serve_forever, args=[0.01]).start()
            arguments = [name, "-o", tmp_path / "c.h5", "--mirror", f"http://127.0.0.1:{server.server_port}"]
            try:
                done = hearsay("fetch", *arguments, *options, status=status, env=os.environ | {"no_proxy": "*"})
            finally:
                finished.set()
                server.shutdown()
        assert [path.name for path in tmp_path.iterdir()] == (["c.h5"] if status == 0 else [])
        return done, paths

    return run


def test_it_retries_and_gives_the_corpus_that_import_gives(fetch, data, tmp_path):
    def answer(paths):
        name = paths[-1].rpartition("/")[2]
        body = (data / ("events" if "label" in name else "twitter16") / name).read_bytes()
        return {1: (503, b""), 3: (200, body[:100])}.get(len(paths), (200, body))

    done, paths = fetch(answer, status=0)
    assert len(paths) == 8
    assert paths[0].endswith("/db497762e6254fa00207d70dc42f9a6a6ba9795a/dataset/twitter16/twitter16.train")
    assert "Ma, Gao and Wong" in done.stdout
    events = data / "events" / "Twitter16_label_All.txt"
    hearsay("import", "glan", data / "twitter16", "--events", events, "-o", tmp_path / "imported.h5")
    assert (tmp_path / "c.h5").read_bytes() == (tmp_path / "imported.h5").read_bytes()


@pytest.mark.parametrize(
    ("reply", "message", "attempts"),
    [
        ((200, b"x" * 65_508), "wrong checksum", 1),
        ((200, b"x" * 100_000), "wrong checksum", 1),
        ((404, b""), "404", 1),
        ((500, b""), "500", 2),
        (None, "timed out", 2),
    ],
    ids=["altered", "too-long", "missing", "failing", "stalled"],
)
def test_a_bad_download_writes_nothing(fetch, reply, message, attempts):
    done, paths = fetch(lambda paths: reply, "--retries", 1, "--timeout", 10 if reply else 0.5, status=1)
    assert message in done.stderr
    assert len(paths) == attempts


def test_pheme_is_asked_for_by_its_authors_file_and_checked(fetch):
    done, paths = fetch(lambda paths: (200, b"x"), "--retries", 0, status=1, name="pheme9")
    assert paths == ["/files/11767817"]
    assert "wrong checksum; expected SHA-256 079f6ffd" in done.stderr
