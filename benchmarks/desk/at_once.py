"""Four scripted markers at once, on two desks, making the requests that the page makes."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import requests

from benchmarks.desk import servers
from benchmarks.desk.marked_class import ASSIGNMENT


def mark_at_once(folder: Path, key: str, marks: dict[str, int]) -> list[tuple[str, str]]:
    """Mark the whole question. Return the student and the marker of each save that was accepted."""
    with (
        servers.desk(folder, "ana", "ben") as first,
        servers.desk(folder, "cleo", "dev") as second,
        ThreadPoolExecutor(4) as pool,
    ):
        saves = pool.map(lambda link: _mark_all(link, key, marks), first + second)
        return [save for own in saves for save in own]


def _mark_all(link: str, key: str, marks: dict[str, int]) -> list[tuple[str, str]]:
    session, folder = requests.Session(), link.rpartition("/")[0]
    session.trust_env, marker = False, folder.rpartition("/")[2]
    session.headers["X-Desk-Token"] = re.search(r'data-token="(\w+)"', session.get(link).text)[1]
    session.params = {"assignment": ASSIGNMENT, "cell": key}

    def call(name: str, **body: object) -> dict:
        reply = session.post(f"{folder}/{name}", json=body)
        reply.raise_for_status()
        return reply.json()

    saved, student = [], ""
    while (reply := call("open", hand={"tab": marker, "after": student}))["card"]:
        seen, versions = reply["card"]["entry"], reply["card"]["versions"]
        student = versions[0][0]
        ticks = [item["id"] for item in reply["rubric"]["items"][: marks[student]]]
        entries = {"seen": seen, "wanted": seen | {"ticks": ticks, "text": f"By {marker}."}}
        edits = [{"student": each, "version": version, **entries} for each, version in versions]
        if not call("save", edits=edits)["conflicts"]:
            saved += [(each, marker) for each, _ in versions]
    return saved
