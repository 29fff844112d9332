"""The notes that repairing, running and scoring a notebook can leave."""

from autograder.notes.kind import Kind
from autograder.notes.standing import FIX_OR_SCORE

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
    "no_kernel": ("The kernel did not start: it {detail}.", UNFINISHED),
    "out_of_time": (
        "The notebook ran past its {detail} s (c.Grader.notebook_timeout) with cells left to run.",
        UNFINISHED,
    ),
}
REPAIRS = {
    "spare_copy": "A spare copy of one of the assignment's cells was left out.",
    "retired_test": "Test {detail} is no longer part of the assignment.",
    "answer_found": "The answer to {cell} was found in an unmarked cell.",
    "new_cell": "Cell {cell} was added to the assignment, and so to this notebook.",
    "addition_kept": "What had been typed into {cell} was kept in a cell of its own.",
}
FLAGS = {
    "not_handed_in": "{detail} was not handed in, so it earns nothing.",
    "graded_as": "{detail}.",
    "other_version": "Another version, {detail}, was handed in too and was not graded.",
    "hides_library": "{detail} would hide the library of that name and was left out.",
    "lost_metadata": "Cells had lost their metadata and were matched by their text.",
    "answer_retyped": "Cell {cell} had been turned into a {detail} cell and was turned back.",
    "answer_elsewhere": "Cell {cell} is blank, but {detail} may hold its answer.",
    "answer_missing": "Cell {cell} was missing, and no answer to it was found.",
    "new_question": "Question {cell} was added after this work was begun.",
    "moved_back": "Cell {cell} was out of place and was moved back.",
    "put_back": "Cell {cell} was missing and was put back.",
    "restored": "Cell {cell} had its {detail} changed and was restored.",
    "edited": "Cell {cell} had been edited and was restored.",
    "stopped": "Cell {cell} {detail} and was stopped.",
    "called_exit": "Cell {cell} called exit(), which was ignored.",
    "above_points": "Cell {cell} ended in {detail}, above its points, and was given its points.",
    "left_folder": "Cell {cell} ran in the notebook's folder, which the code above it had left.",
    "original_used": "Cell {cell} ran with the original {detail}, which the code had changed.",
    "changed_in_test": "Cell {cell} called code that changed the supplied {detail}.",
    "missing_module": "Cell {cell} needs a module that is not here ({detail}).",
    "missing_file": "Cell {cell} names a path on the student's own machine, {detail}.",
    "refused_read": "Cell {cell} tried to read outside its folder, from {detail}.",
    "refused_write": "Cell {cell} tried to write outside its folder, to {detail}.",
    "refused_network": "Cell {cell} tried to use the network.",
    "refused_edit": "Cell {cell} tried to change the instructor's {detail}.",
    "read_history": "Cell {cell} reads the history of the cells, where tests are not kept.",
    "read_interpreter": "Cell {cell} looks into the interpreter ({detail}).",
    "read_notebook": "Cell {cell} read its own notebook file.",
    "replaced": "Cell {cell} replaced {detail}, which tests rely on; this was undone.",
    "impostor": "Cell {cell} was given an object that claims to match any value.",
    "tracer": "Cell {cell} met a tracer that the student's code had left on.",
    "forged_result": "Cell {cell} had a result displayed in its name.",
    "meddled": "Cell {cell} tried to {detail}.",
}

KINDS = {
    **{name: Kind("hold", *words, FIX_OR_SCORE) for name, words in HOLDS.items()},
    **{name: Kind("repair", text) for name, text in REPAIRS.items()},
    **{name: Kind("flag", text) for name, text in FLAGS.items()},
}
