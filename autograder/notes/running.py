"""The notes that repairing, running and scoring a notebook can leave."""

from autograder.notes.kind import Kind
from autograder.notes.standing import FIX_OR_SCORE, LEFT_OUT, MARK_IT

UNREADABLE = "The notebook cannot be read"
UNSURE = "It is not clear which notebook to grade"
UNFINISHED = "The notebook cannot be run to its end"

HOLDS = {
    "cannot_be_scored": ("{detail}", "The work cannot be scored"),
    "empty_file": ("{detail} is empty, so the upload probably failed.", UNREADABLE),
    "merge_conflict": ("{detail} holds an unresolved merge conflict.", UNREADABLE),
    "damaged_file": ("{detail} is damaged or cut short.", UNREADABLE),
    "not_a_notebook": ("{detail} is not a Jupyter notebook of format 4.", UNREADABLE),
    "too_many": ("There are {detail}.", UNREADABLE),
    "not_found": ("Among the files handed in there is no {detail}.", "The notebook is missing"),
    "wrong_file": ("{detail} has none of these questions, so it may be the wrong file.", UNSURE),
    "blank_beside_damaged": ("The notebook is blank, and {detail} cannot be read.", UNSURE),
    "several_versions": ("{detail} differ, and each could be the work. Leave only one.", UNSURE),
    "control_passed": (
        "The kernel passed a test that must fail, so none of its results can be believed.",
        "The work interferes with the grader",
    ),
    "no_kernel": ("The kernel did not start: it {detail}.", UNFINISHED),
    "out_of_time": (
        "The notebook ran past its {detail} s (c.Grader.notebook_timeout) with cells left to run.",
        UNFINISHED,
    ),
}
REPAIRS = {
    "renamed": "{detail}.",
    "matched": "Some cells had lost their metadata and were matched by their text.",
    "spare_copy": "A spare copy of one of the assignment's cells was left out.",
    "retired_test": "Test {detail} is no longer part of the assignment.",
    "answer_found": "The answer to {cell} was found in an unmarked cell.",
    "answer_retyped": "Cell {cell} had been turned into a {detail} cell and was turned back.",
    "new_cell": "Cell {cell} was added to the assignment, and so to this notebook.",
    "put_back": "Cell {cell} was missing and was put back.",
    "moved_back": "Cell {cell} was out of place and was moved back.",
    "restored": "Cell {cell} had its {detail} changed and was restored.",
    "addition_kept": "What had been typed into {cell} was kept in a cell of its own.",
    "found_file": "Cell {cell} read {detail}.",
    "left_folder": "Cell {cell} ran in the notebook's folder, which the code above it had left.",
    "original_used": "Cell {cell} ran with the original {detail}, which the code had changed.",
}
FLAGS = {
    "not_handed_in": "{detail} was not handed in, so it earns nothing.",
    "copy_graded": "{detail}.",
    "lost_metadata": "Tests had lost their metadata and were matched by their text.",
    "code_retyped": "Cell {cell} had been turned into a {detail} cell and was turned back.",
    "answer_elsewhere": "Cell {cell} is blank, but {detail} may hold its answer.",
    "answer_missing": "Cell {cell} was missing, and no answer to it was found.",
    "test_put_back": "Test {cell} was missing and was put back.",
    "test_restored": "Test {cell} had its {detail} changed and was restored.",
    "stopped": "Cell {cell} {detail} and was stopped.",
    "called_exit": "Cell {cell} called exit(), which was ignored.",
    "above_points": "Cell {cell} ended in {detail}, above its points, and was given its points.",
    "read_history": "Cell {cell} reads the history of the cells, where tests are not kept.",
}
REGRADE = "and run `course grade {assignment} --force`"
OR_MARK = "or mark the tests in `course mark {assignment}`."
# Each is a doubt if it may have cost points, and otherwise goes unsaid.
OBSTACLES = {
    "missing_module": (
        "Cell {cell} needs the module {detail}, which is not here.",
        "The work needs a module that the grader lacks",
        f"Install it or add the student's file, {REGRADE}; {OR_MARK}",
    ),
    "newer_syntax": (
        "Cell {cell} needs a newer Python, for the syntax of {detail}.",
        "The work uses syntax from a newer Python",
        f"Grade with a newer Python, {OR_MARK}",
    ),
    "missing_name": (
        "Cell {cell} was written for a newer Python ({detail}).",
        "The work uses a function from a newer Python",
        f"Grade with a newer Python, {OR_MARK}",
    ),
    "missing_file": (
        "Cell {cell} uses a path that names no one file here ({detail}).",
        "The work needs a file on the student's own machine",
        f"Add the file to the work or mend the path, {REGRADE}; {OR_MARK}",
    ),
    "refused": (
        "Cell {cell} met a refusal in the sandbox ({detail}).",
        "The sandbox refused something",
        f"Supply the data or list its folder in c.Grader.readable, {REGRADE}; {OR_MARK}",
    ),
    "asked_for_input": (
        "Cell {cell} asks for typed input, which nobody is there to give.",
        "The work asks for typed input",
        f"Put a value in place of input() in the work, {REGRADE}; {OR_MARK}",
    ),
    "busy_machine": (
        "Test {cell} reads the clock, and the machine was busy.",
        "A timed test ran on a busy machine",
        f"Wait until it is idle, {REGRADE} with `--jobs 1`; {OR_MARK}",
    ),
}
EDITED = (
    "The work changes a supplied file",
    "If students may change it, list it in c.Autograde.exclude_overwriting and run "
    f"`course grade {{assignment}}`; {OR_MARK}",
)
# Each is a doubt if the work earned points, and otherwise a flag.
TRIPWIRES = {
    "reached_course": "Cell {cell} reached into the course folder, for {detail}.",
    "read_interpreter": "Cell {cell} looks into the interpreter ({detail}).",
    "read_notebook": "Cell {cell} read its own notebook file.",
    "replaced": "Cell {cell} replaced {detail}, which tests rely on; this was undone.",
    "impostor": "Cell {cell} was given an object that claims to match any value.",
    "tracer": "Cell {cell} met a tracer that the student's code had left on.",
    "forged_result": "Cell {cell} had a result displayed in its name.",
    "meddled": "Cell {cell} tried to {detail}.",
}
TAMPERING = (
    "The work may interfere with the tests",
    "Read the work. To change its score, run `course score {assignment} {student} POINTS`.",
)

KINDS = {
    **{name: Kind("hold", *words, FIX_OR_SCORE) for name, words in HOLDS.items()},
    **{name: Kind("repair", text) for name, text in REPAIRS.items()},
    **{name: Kind("flag", text) for name, text in FLAGS.items()},
    **{name: Kind("doubt", *words, unstaked="repair") for name, words in OBSTACLES.items()},
    **{name: Kind("doubt", text, *TAMPERING, unstaked="flag") for name, text in TRIPWIRES.items()},
    "guessed_file": Kind("flag", "Cell {cell} read {detail}.", unstaked="repair"),
    "hides_library": Kind(
        "doubt", "{detail} would hide the library of that name and was left out.", *LEFT_OUT, "flag"
    ),
    "edit_discarded": Kind(
        "doubt", "The tests used the original {detail}, not the student's.", *EDITED, "repair"
    ),
    "refused_edit": Kind(
        "doubt", "Cell {cell} was stopped from changing {detail}.", *EDITED, "flag"
    ),
    "blank_beside_file": Kind(
        "doubt",
        "Cell {cell} is blank, but {detail} may hold its answer.",
        "A blank answer has a document beside it",
        "Read the file in the student's submitted folder. " + MARK_IT,
    ),
    "other_version": Kind(
        "doubt",
        "Another version, {detail}, was handed in too and was not graded.",
        "Two versions of a notebook were handed in",
        "Leave only the one to grade in the submitted folder, and run `course grade {assignment}`.",
        "repair",
    ),
    "new_question": Kind(
        "doubt",
        "Question {cell} was added after this work was begun.",
        "A question was added after the work was begun",
        "Ask for the answer, or give the points in `course mark {assignment}`.",
        "repair",
    ),
}
