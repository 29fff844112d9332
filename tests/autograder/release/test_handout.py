import io
import posixpath
import re
import zipfile

import nbformat

from autograder.release.handout import pack


def test_every_link_to_a_notebook_leads_to_one_in_the_zip():
    zipped = zipfile.ZipFile(io.BytesIO(pack("iris", {"iris.ipynb": b"{}"}, with_lectures=True)))
    lectures = [name for name in zipped.namelist() if name.startswith("iris/lectures/")]
    targets = {
        posixpath.normpath(f"iris/lectures/{link}")
        for name in lectures
        for cell in nbformat.reads(zipped.read(name).decode(), 4).cells
        for link in re.findall(r"\]\(([^)#]+\.ipynb)", cell.source)
    }
    assert "iris/iris.ipynb" in targets
    assert targets <= set(zipped.namelist())
