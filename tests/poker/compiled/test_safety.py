"""Compiled code stays inside its buffers, and assumes no processor."""

import os
import re
import subprocess
import sys

import llvmlite.binding as llvm
from numba.core.dispatcher import Dispatcher

from sixmax_actors.equity import jobs
from sixmax_poker.model import opponent_model

OVERRUNS = """
import numpy as np
from sixmax_poker.compiled.jit import inline, kernel, lookup

numbers = np.arange(8)
number = lookup("toy", numbers[:4])

@inline
def put(buffer, place):
    buffer[place] = 1

@kernel
def overrun(buffer, write, read):
    put(buffer, write)
    return number(read)

def caught(write, read):
    try:
        overrun(np.zeros(8)[:4], write, read)
    except IndexError:
        return True
    return False
"""


def test_the_bounds_check_catches_an_overrun_even_after_an_unchecked_run(tmp_path):
    def caught(check):
        script = "from toy import caught; print(caught(3, 3), caught(4, 3), caught(3, 4))"
        env = os.environ | {"NUMBA_BOUNDSCHECK": check, "SIXMAX_CACHE_DIR": str(tmp_path / "cache")}
        return subprocess.check_output(
            [sys.executable, "-c", script], cwd=tmp_path, env=env, text=True
        ).split()

    (tmp_path / "toy.py").write_text(OVERRUNS)
    assert caught("0") == ["False", "False", "False"]
    assert caught("1") == ["False", "True", "True"]


def machine_independent_code():
    """The LLVM module of each kernel that a worker or the opponent model loads, with its callees."""
    jobs.warm_up()
    opponent_model.warm_up()
    modules = [module for name, module in sys.modules.items() if name.startswith("sixmax_poker.")]
    kernels = {
        value for module in modules for value in vars(module).values() if isinstance(value, Dispatcher)
    }
    code = (str(built.library._get_module_for_linking()) for k in kernels for built in k.overloads.values())
    # LLVM's x86 back end puts this in the place of Numba's portable atomic decrement, as it emits a module.
    return [
        text.replace("@llvm.x86.atomic.sub", "@atomic_decrement").replace(" immarg)", ")") for text in code
    ]


def test_no_kernel_calls_an_intrinsic_of_one_processor():
    code = "".join(machine_independent_code())
    families = set(re.findall(r"@llvm\.(\w+)", code))
    assert "cttz" in families
    assert not families & {"x86", "aarch64", "arm"}
    assert not re.search(r"call .* asm ", code)


def test_every_kernel_compiles_for_apple_silicon():
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    machine = llvm.Target.from_triple("arm64-apple-darwin").create_target_machine("apple-m1", opt=0)
    for code in machine_independent_code():
        module = llvm.parse_assembly(code)
        module.triple, module.data_layout = machine.triple, str(machine.target_data)
        # The magic number of 64-bit Mach-O, then the number of ARM64.
        assert machine.emit_object(module)[:8] == bytes.fromhex("cffaedfe0c000001")
