"""Prints requests with the native library's answers, for the Go binding's test to repeat.

    native_answers.py LIBSPECDRIFT_SO >answers.jsonl

The recordings in $SPECDRIFT_SHARED are included if that is set.
"""

import base64
import ctypes
import json
import os
import sys
from functools import cache
from pathlib import Path

import calls


class Error(ctypes.Structure):
    _fields_ = [
        ("message", ctypes.c_char * 512),
        ("pointer", ctypes.c_char * 256),
        ("offset", ctypes.c_int),
    ]


library = ctypes.CDLL(sys.argv[1])


@cache
def builtin(name):
    spec = ctypes.c_void_p()
    assert not name or library.specdrift_spec_builtin(ctypes.byref(spec), name.encode(), None) == 0
    return spec


def answer(spec, request):
    """The answer, or the error as the binding words it."""
    text, error = ctypes.c_char_p(), Error()
    length = ctypes.c_size_t(len(request))
    if library.specdrift_call(
        ctypes.byref(text), builtin(spec), request, length, ctypes.byref(error)
    ):
        return b"specdrift: " + error.message
    value = text.value
    library.specdrift_text_free(text)
    return value


def main():
    groups = {
        "fixtures": calls.on_fixtures(),
        "edges": calls.on_edge_values(),
        "malformed": calls.malformed(),
    }
    if shared := os.environ.get("SPECDRIFT_SHARED"):
        groups["recordings"] = calls.on_recordings(Path(shared, "data"))
    for group, cases in groups.items():
        for spec, request in cases:
            text = request if isinstance(request, bytes) else json.dumps(request).encode()
            line = {
                "group": group,
                "spec": spec,
                "request": base64.b64encode(text).decode(),
                "answer": base64.b64encode(answer(spec, text)).decode(),
            }
            print(json.dumps(line))


if __name__ == "__main__":
    main()
