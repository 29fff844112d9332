"""Seeds every generator that the notebook leaves unseeded, so that a regrade draws the same."""

import builtins
import os
import random
import sys
import tempfile
from typing import Any

globals()["__builtins__"] = dict(vars(builtins))


class Dice:
    def __init__(self) -> None:
        self._entropy = random.Random(0)
        self._is_seeded = False
        self._childs_seed = 0
        module: Any = random
        usual_seed = random.Random.seed

        def seed(generator: random.Random, a: Any = None, version: int = 2) -> None:
            if generator is module._inst:
                self._is_seeded = a is not None
            usual_seed(generator, self._draw() if a is None else a, version)

        module.Random.seed = seed
        module.seed = module._inst.seed
        module._urandom = self._entropy.randbytes  # NumPy's generators start here, by `secrets`.
        # Kernels that run side by side must not choose the same names.
        vars(tempfile)["_Random"] = lambda: random.Random(os.urandom(16))
        if hasattr(os, "register_at_fork"):  # The workers of a pool must not draw alike.
            os.register_at_fork(before=self._choose_childs_seed, after_in_child=self._become_child)

    def roll(self, cell: str, *, is_first: bool = False) -> None:
        """Give a cell numbers of its own, unless the notebook has chosen a seed."""
        self._entropy.seed(cell)
        seed = self._draw()
        if is_first or not self._is_seeded:
            random.seed(seed)
            self._is_seeded = False
        if hasattr(numpy := sys.modules.get("numpy.random"), "set_bit_generator"):
            assert numpy is not None
            current = numpy.get_bit_generator()  # `numpy.random.seed` clears its `_seed_seq`.
            if is_first or (type(current) is numpy.MT19937 and current._seed_seq is not None):
                numpy.set_bit_generator(numpy.MT19937(seed))

    def _draw(self) -> int:
        return self._entropy.getrandbits(128)

    def _choose_childs_seed(self) -> None:
        self._childs_seed = self._draw()

    def _become_child(self) -> None:
        self._entropy.seed(self._childs_seed)
        random.seed()
