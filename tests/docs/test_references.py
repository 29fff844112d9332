"""The docs name only commands, options, targets and files that exist."""

import re
from urllib.parse import unquote, urlsplit

import nbformat
import pytest
import typer.main
from myst_parser.mdit_to_docutils.base import default_slugify

from autograder.cli import app
from tests.support.manual import PAGES, ROOT, inline, parse, tokens, typed_lines

COMMANDS = typer.main.get_command(app).commands
TARGETS = set(re.findall(r"^([a-z-]+):", (ROOT / "Makefile").read_text(), re.MULTILINE))
REFERENCE = (ROOT / "docs/commands.md").read_text("utf-8")
OPTION = re.compile(r"(?<![\w-])--?[a-z][a-z-]*")


def options(name):
    names = (n for p in COMMANDS[name].params for n in (*p.opts, *p.secondary_opts))
    return {name for name in names if name.startswith("-")}


@pytest.mark.parametrize("page", PAGES)
def test_every_line_to_type_parses(page):
    for program, *arguments in (typed.words for typed in typed_lines(page)):
        if program == "make":
            assert {word for word in arguments if "=" not in word} <= TARGETS
        elif program == "course" and "--help" not in arguments:
            name, *rest = arguments
            COMMANDS[name].make_context(name, rest)


@pytest.mark.parametrize("page", PAGES)
def test_every_command_in_the_prose_exists_with_its_options(page):
    for code in (token.content for token in inline(tokens(page), "code_inline")):
        if target := re.match(r"make ([a-z-]+)", code):
            assert target[1] in TARGETS, code
        elif command := re.match(r"course ([a-z][a-z-]*)", code):
            assert command[1] in COMMANDS, code
            if not COMMANDS[command[1]].context_settings.get("ignore_unknown_options"):
                assert set(OPTION.findall(code)) <= options(command[1]) | {"--help"}, code


def test_the_reference_has_each_command_and_exactly_its_options():
    sections = dict(re.findall(r"^### (\S+)\n(.*?)(?=^##)", REFERENCE, re.MULTILINE | re.DOTALL))
    assert sections.keys() == COMMANDS.keys()
    for name, text in sections.items():
        first_column = " ".join(re.findall(r"^\| (`.*?) \|", text, re.MULTILINE))
        assert set(OPTION.findall(first_column)) == options(name), name
        usage = re.search(rf"`course {name}(.*?)`", text)[1].split()
        arguments = [p for p in COMMANDS[name].params if p.param_type_name == "argument"]
        assert [not word.startswith("[") for word in usage] == [a.required for a in arguments], name


def test_the_reference_has_each_make_target():
    assert set(re.findall(r"`make ([a-z-]+)`", REFERENCE)) == TARGETS


def anchors(path):
    if path.suffix == ".ipynb":
        cells = nbformat.read(path, 4).cells
        blocks = parse("\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown"))
    else:
        blocks = tokens(path.relative_to(ROOT).as_posix())
    titles = (blocks[n + 1] for n, block in enumerate(blocks) if block.type == "heading_open")
    return {
        default_slugify("".join(word.content for word in inline([title], "text", "code_inline")))
        for title in titles
    }


@pytest.mark.parametrize("page", PAGES)
def test_relative_links_lead_to_a_file_and_a_heading(page):
    for link in inline(tokens(page), "link_open", "image"):
        address = urlsplit(link.attrs.get("href") or link.attrs["src"])
        if not address.scheme:
            here = ROOT / page
            target = (here.parent / unquote(address.path)).resolve() if address.path else here
            assert target.is_relative_to(ROOT) and target.exists(), address.geturl()
            assert not address.fragment or address.fragment in anchors(target), address.geturl()
