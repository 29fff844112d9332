import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from course_utils.datasets import DataUnavailableError, _files, fetch_algae, local_data_file

NAME, CONTENT = "algae.RData", b"the right bytes"


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests += 1
        self.send_response(self.server.status)
        self.end_headers()
        while self.server.trickle and not self.server.finished.wait(0.05):
            self.wfile.write(b".")
        self.wfile.write(self.server.body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(tmp_path, monkeypatch):
    """A loopback server in place of the real address, and three empty places to look in."""
    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.requests, server.status, server.body = 0, 200, CONTENT
    server.trickle, server.finished = False, threading.Event()
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/{NAME}"
    remote = _files.RemoteFile(url, hashlib.sha256(CONTENT).hexdigest())
    for folder in ("named", "notebook", "cache"):
        (tmp_path / folder).mkdir()
    monkeypatch.setitem(_files.REMOTE_FILES, NAME, remote)
    monkeypatch.setattr(_files, "_cache_folder", lambda: tmp_path / "cache")
    monkeypatch.setenv("COURSE_DATA", str(tmp_path / "named"))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.chdir(tmp_path / "notebook")
    yield server
    server.finished.set()
    server.shutdown()
    server.server_close()


def test_places_are_searched_in_order_without_the_network(tmp_path, server):
    assert local_data_file(NAME) is None
    for folder in ("cache", "notebook", "named"):
        (tmp_path / folder / NAME).write_bytes(CONTENT)
        assert local_data_file(NAME) == _files.data_file(NAME) == tmp_path / folder / NAME
    assert server.requests == 0


def test_a_file_that_is_not_the_courses_is_not_found(tmp_path):
    (tmp_path / "notebook" / "other.csv").write_bytes(CONTENT)
    assert local_data_file("other.csv") is None


def test_one_download_repairs_and_fills_the_cache(tmp_path, server):
    (tmp_path / "cache" / NAME).write_bytes(b"half a fi")
    assert _files.data_file(NAME).read_bytes() == CONTENT
    assert _files.data_file(NAME) == tmp_path / "cache" / NAME
    assert server.requests == 1


@pytest.mark.parametrize(
    ("fault", "cause"),
    [({"status": 404}, "HTTPError"), ({"body": b"Log in to the Wi-Fi"}, "wrong checksum")],
)
def test_a_failed_download_names_the_ways_out_and_keeps_nothing(tmp_path, server, fault, cause):
    vars(server).update(fault)
    with pytest.raises(DataUnavailableError, match=f"(?s){cause}.*COURSE_DATA.*simulate_algae"):
        fetch_algae()
    assert not list((tmp_path / "cache").iterdir())


def test_a_download_that_never_ends_is_given_up(server, monkeypatch):
    server.trickle = True
    monkeypatch.setattr(_files, "DOWNLOAD_SECONDS", 0.3)
    with pytest.raises(DataUnavailableError, match="Timeout"):
        fetch_algae()


def test_a_damaged_copy_is_named_and_left_alone(tmp_path, server):
    server.status = 404
    (tmp_path / "named" / NAME).write_bytes(b"edited")
    with pytest.raises(DataUnavailableError, match=f"named.{NAME}: damaged"):
        fetch_algae()
    assert (tmp_path / "named" / NAME).read_bytes() == b"edited"
