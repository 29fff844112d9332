"""Stands in for macOS's `sandbox-exec -p PROFILE -DNAME=VALUE... COMMAND`, on Linux.

It reads the profile language, refuses words that are not in it, and enforces what the profile
allows with Landlock. It follows sandbox-exec(1) and the profiles that Chromium and Nix publish.
What only a Mac has, such as Mach services, is read and has no effect.
"""

import getopt
import os
import re
import sys
from pathlib import Path

from landlockpy import AccessFS, Ruleset, Scope

from autograder.engine.execution.linux import system
from autograder.engine.execution.linux.system_calls import SystemCalls

READ = AccessFS.READ_FILE | AccessFS.READ_DIR | AccessFS.EXECUTE
WRITE_DATA = AccessFS.WRITE_FILE | AccessFS.TRUNCATE
SOCKETS = AccessFS.MAKE_SOCK | AccessFS.RESOLVE_UNIX
RIGHTS = {
    "file-read*": READ,
    "file-write-data": WRITE_DATA,
    "file-write*": ~(READ | SOCKETS),
    "network-bind": AccessFS.MAKE_SOCK,
    "network-outbound": AccessFS.RESOLVE_UNIX,
}
WITHOUT_EFFECT = {
    *("process-exec", "process-fork", "process-info*", "file-map-executable", "file-read-metadata"),
    *("sysctl-read", "mach-lookup", "ipc-posix-sem", "system-socket", "network-inbound"),
}
FILTERS = {
    *("subpath", "literal", "target", "local", "remote", "socket-domain", "global-name"),
    *("sysctl-name", "sysctl-name-prefix"),
}


def parse(text, parameters):
    stack = [[]]
    for token in re.findall(r'"[^"]*"|;.*|[()]|[^\s()]+', text):
        if token == "(":
            stack.append([])
        elif token == ")":
            form = stack.pop()
            stack[-1].append(parameters[form[1]] if form[0] == "param" else form)
        elif token[0] != ";":
            stack[-1].append(token.strip('"'))
    (forms,) = stack
    return forms


def allow(rules, rights, kind, *values):
    if kind in ("local", "remote"):
        assert values[0] == "unix-socket"
        return allow(rules, rights, *values[1])
    path = Path(values[0])
    assert path == path.resolve(), "Seatbelt matches a path only after resolving its links."
    if not path.is_dir():
        rights &= AccessFS.READ_FILE | AccessFS.EXECUTE | WRITE_DATA
    elif kind == "literal":
        if path == Path("/"):  # Landlock would let all that is below it be listed too.
            return None
        rights &= AccessFS.READ_DIR
    return rules.allow_path(path, rights)


def enforce(forms):
    allowing = [form[1:] for form in forms if form[0] == "allow"]
    is_scoped = all(["target", "same-sandbox"] in form for form in allowing if "signal" in form)
    rules = Ruleset(scoped=Scope.ABSTRACT_UNIX_SOCKET | (Scope.SIGNAL if is_scoped else 0))
    for form in allowing:
        filters = [each for each in form if isinstance(each, list)]
        assert {each[0] for each in filters} <= FILTERS, filters
        for operation in set(form[: len(form) - len(filters)]) - WITHOUT_EFFECT - {"signal"}:
            for each in filters or [["subpath", "/"]]:
                allow(rules, RIGHTS[operation], *each)
    calls = SystemCalls(is_supervised=False)
    calls.guard_metadata()
    if not rules.handled_fs & AccessFS.RESOLVE_UNIX:
        calls.guard_unix_sockets()
    system.drop_capabilities()
    rules.restrict()
    calls.load()


if __name__ == "__main__":
    options, command = getopt.getopt(sys.argv[1:], "p:D:")
    parameters = dict(value.split("=", 1) for name, value in options if name == "-D")
    version, *forms = parse(dict(options)["-p"], parameters)
    assert version == ["version", "1"]
    if ["deny", "default"] in forms:
        enforce(forms)
    os.execvp(command[0], command)
