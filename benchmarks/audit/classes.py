"""Simulated classes of varied code, and disguised copies to plant in them."""

import ast
import random
import re
import tomllib
from collections import defaultdict

from autograder.base.materials import ASSIGNMENTS
from autograder.desk.audit.alike import Text, Work

NAMES = str.split(
    "a b x y n i j res result out tmp val values total best score scores labels model data df "
    "arr acc err pred preds counts dist d row rows cur found table ans t m k2 idx mask lst"
)
VERBS = str.split(
    "compute get find build check return store loop over count fit sort keep make use"
)
NOUNS = str.split(
    "result labels scores model data rows error table values clusters distances mean best "
    "answer list columns predictions"
)
ENDINGS = ["", "", "first", "here", "for each row", "again", "as in the lecture", "and return it"]
FILLERS = str.split("also really just then very actually quite basically so clearly")


def banked_code(assignment: str) -> dict[str, list[str]]:
    """The answers to each coded question that its bank holds, right and wrong."""
    bank = tomllib.loads((ASSIGNMENTS / assignment / "bank.toml").read_text("utf-8"))
    answers = defaultdict(list)
    for answer in bank["answer"]:
        answers[answer["cell"]] += [answer["source"]] * (3 if answer["verdict"] == "right" else 1)
    return answers


def honest_code(answers: dict[str, list[str]], rng: random.Random) -> dict[str, Text]:
    """A banked answer to each question, in one student's names, with comments and prints."""
    chattiness = rng.random() * 0.5
    work = {}
    for cell, sources in answers.items():
        lines = []
        for line in renamed(rng.choice(sources), rng).split("\n"):
            indent = line[: len(line) - len(line.lstrip())]
            if rng.random() < chattiness:
                words = [rng.choice(VERBS), "the", rng.choice(NOUNS), rng.choice(ENDINGS)]
                lines.append(f"{indent}# {' '.join(words)}")
            lines.append(line)
            if (set_ := re.match(r"\s*(\w+) = ", line)) and rng.random() < 0.1:
                shown = rng.choice(["{}", "'{0}', {0}", "type({})", "repr({})[:80]"])
                lines.append(f"{indent}print({shown.format(set_[1])})")
        work[cell] = Text("\n".join(lines), True)
    return work


def renamed(source: str, rng: random.Random) -> str:
    """Give each variable another name, and drop the comments and the layout."""
    tree = ast.parse(source)
    names = [node for node in ast.walk(tree) if isinstance(node, ast.Name)]
    own = sorted({node.id for node in names if isinstance(node.ctx, ast.Store)})
    free = sorted(set(NAMES) - {node.id for node in names})
    new = dict(zip(own, rng.sample(free, len(free)), strict=False))
    for node in names:
        node.id = new.get(node.id, node.id)
    return ast.unparse(tree)


def reworded(prose: str, rng: random.Random) -> str:
    """Shuffle the sentences, and drop, replace or add one word in seven."""
    sentences = re.split(r"(?<=[.?!])\s+", prose)
    rng.shuffle(sentences)
    words = []
    for word in " ".join(sentences).split():
        changes = [[], [rng.choice(FILLERS)], [rng.choice(FILLERS), word]]
        words += rng.choice(changes) if rng.random() < 1 / 7 else [word]
    return " ".join(words)


def disguised(work: Work, rng: random.Random) -> dict[str, Text]:
    return {
        cell: Text((renamed if text.is_code else reworded)(text.source, rng), text.is_code)
        for cell, text in rng.sample(list(work.items()), len(work))
    }


def with_copies(
    works: dict[str, Work], count: int, rng: random.Random
) -> tuple[dict[str, Work], set[frozenset[str]]]:
    """Replace some students' work with a disguised copy of another's, and name the pairs."""
    chosen = rng.sample(sorted(works), 2 * count)
    pairs = list(zip(chosen[:count], chosen[count:], strict=True))
    copies = {copier: disguised(works[source], rng) for source, copier in pairs}
    return works | copies, set(map(frozenset, pairs))
