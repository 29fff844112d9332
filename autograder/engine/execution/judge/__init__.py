"""The part of the grader that lives in the kernel, beside the student's code.

It imports only IPython and the standard library, so that any Python kernel can load it. Each
module keeps its own copy of the builtins, which the student's code therefore cannot redirect.
"""

from .judge import Judge

__all__ = ["Judge"]
