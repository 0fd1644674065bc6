"""The sitecustomize that `gcscope record` puts on PYTHONPATH.

It loads hook.c, and then makes way for the sitecustomize that it hides. Any Python that the command
starts runs it, so it keeps to what even Python 2 can parse.
"""

import os
import sys

directory = os.path.dirname(__file__)
log = os.path.join(directory, "log")
sys.path[:] = [entry for entry in sys.path if entry != directory]

if sys.version_info >= (3, 6) and sys.implementation.name == "cpython" and os.path.exists(log):
    import _imp
    from importlib.machinery import ModuleSpec

    try:
        _imp.create_dynamic(
            ModuleSpec("gcscope", None, origin=os.path.join(directory, "cpython.so"))
        )
    except Exception as error:  # noqa: BLE001
        if str(error) != "installed":
            cause = str(error).replace(directory, "TMPDIR")
            problem = " #problem it cannot load gcscope's extension (" + cause + "); "
            advice = "set TMPDIR to a directory that is not mounted noexec\n"
            with open(log, "ab") as file:
                file.write(os.fsencode(str(os.getpid()) + problem + advice))

# If there is no other, this fails just as it would have in the `site` module, which expects that.
this_module = sys.modules.pop("sitecustomize")
__import__("sitecustomize")
