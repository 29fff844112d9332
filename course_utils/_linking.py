"""Two ways for a kernel to call a function, both quicker to compile than numba's own.

numba optimises and assembles a function on its own, and again inside every caller above it, and
it compiles a callee whether or not the data will ever reach it. This module uses numba's low-level
interface, so run the tests of `course_utils` before allowing a new release of numba.
"""

import ctypes
from collections.abc import Callable
from functools import cache
from typing import Any, cast

from llvmlite import binding, ir
from numba.core import cgutils, types
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler import Flags, compile_extra
from numba.core.registry import cpu_target
from numba.core.typing.templates import AbstractTemplate, infer_global
from numba.extending import lower_builtin

from course_utils._compile import Function, lean_kernel

_loaders: dict[Callable[..., object], Callable[[], None]] = {}


def inner_kernel(function: Function, *, makes_arrays: bool = False) -> Function:
    """Make `function` part of each kernel that calls it.

    Unless it `makes_arrays`, it may neither make nor return one, and counts no references. A lean
    kernel may call such a function only for a view of an array that it was given.
    """

    @cache
    def translate(argument_types: tuple[types.Type, ...]) -> Any:
        flags: Any = Flags()
        target, typing = cpu_target.target_context, cpu_target.typing_context
        flags.no_compile = flags.no_cpython_wrapper = flags.no_cfunc_wrapper = True
        flags.error_model, flags.nrt, flags.forceinline = "numpy", makes_arrays, True
        part = _Part(target.codegen(), function.__name__)
        return compile_extra(typing, target, function, argument_types, None, flags, {}, part)

    def call(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        translated = translate(signature.args)
        context.add_linking_libs([translated.library])
        return context.call_internal(builder, translated.fndesc, signature, arguments)

    _teach(function, lambda given: translate(tuple(map(types.unliteral, given))).signature, call)
    return function


class _Part(JITCodeLibrary):
    """Code that is optimised and assembled only as part of its caller."""

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True


def optional_kernel(signature: Any) -> Callable[[Function], Function]:
    """Compile a lean kernel apart from its callers, and only once `load_kernels` asks for it.

    Callers reach it through a pointer, so their machine code is the same with it or without.
    """

    def decorate(function: Function) -> Function:
        compiled = cast(Any, lean_kernel(function, no_cpython_wrapper=True))
        name, address = f"{function.__module__}.{function.__name__}", ctypes.c_void_p()
        binding.add_symbol(name, ctypes.addressof(address))

        def load() -> None:
            if not address.value:
                compiled.compile(signature)
                result = compiled.overloads[signature.args]
                address.value = result.library.get_pointer_to_function(result.fndesc.llvm_func_name)

        def call(context: Any, builder: Any, _: Any, arguments: Any) -> Any:
            kinds, convention = (signature.return_type, signature.args), context.call_conv
            pointer_type = convention.get_function_type(*kinds).as_pointer()
            module = builder.module
            slot = module.globals.get(name) or ir.GlobalVariable(module, pointer_type, name)
            pointer = builder.load(slot)
            with cgutils.if_unlikely(builder, cgutils.is_null(builder, pointer)):
                convention.return_user_exc(builder, RuntimeError, (f"{name} was not loaded.",))
            status, value = convention.call_function(builder, pointer, *kinds, arguments)
            with cgutils.if_unlikely(builder, status.is_error):
                convention.return_status_propagate(builder, status)
            return value

        _loaders[function] = load
        _teach(function, lambda _: signature, call)
        return function

    return decorate


def load_kernels(*functions: Callable[..., object]) -> None:
    """Compile these optional kernels, or read them from disk, unless that has been done."""
    for function in functions:
        _loaders[function]()


def _teach(function: Any, signature_for: Callable[[Any], Any], call: Callable[..., Any]) -> None:
    """Tell numba the type of a call to `function`, and how to write the code for it."""

    class Call(AbstractTemplate):
        key = function

        def generic(self, arguments: Any, keywords: Any) -> Any:
            return signature_for(arguments)

    infer_global(function, types.Function(Call))
    lower_builtin(function, types.VarArg(types.Any))(call)
