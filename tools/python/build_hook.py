"""Puts the program into the wheel: the one that TRAINSIM_PREBUILT names, or else one that CMake builds."""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BYTES_PER_COMPILER = 2 * 10**9
WHAT_IS_NEEDED = "Install the `build_packages` that tools/packages.sh lists."


def compile_jobs() -> str:
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    affordable = max(1, min(len(os.sched_getaffinity(0)), memory // BYTES_PER_COMPILER))
    return os.environ.get("CMAKE_BUILD_PARALLEL_LEVEL") or str(affordable)


def compile_program(source: str, folder: Path) -> Path:
    if shutil.which("cmake") is None:
        raise RuntimeError(f"trainsim is built with CMake, which is not on the PATH. {WHAT_IS_NEEDED}")
    generator = ["-G", "Ninja"] if shutil.which("ninja") else []
    if subprocess.call(["cmake", "-S", source, "-B", folder, *generator, "-DCMAKE_EXE_LINKER_FLAGS=-s"]) != 0:
        raise RuntimeError(f"CMake could not configure trainsim, and says why above. {WHAT_IS_NEEDED}")
    subprocess.check_call(["cmake", "--build", folder, "--target", "trainsim_cli", "--parallel", compile_jobs()])
    return folder / "bin" / "trainsim"


class CarryProgram(BuildHookInterface):
    def initialize(self, version, build_data):
        self.scratch = tempfile.TemporaryDirectory(prefix="trainsim-wheel-")
        if version == "editable":
            return  # The package then stays in the checkout, and starts the program on the PATH.
        program = os.environ.get("TRAINSIM_PREBUILT") or compile_program(self.root, Path(self.scratch.name))
        self.check_version(program)
        build_data["force_include"][str(Path(program).resolve())] = "trainsim/bin/trainsim"
        # Any Python will do, but the program links this system's libraries, so the wheel is not manylinux.
        build_data["tag"] = "py3-none-" + sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["pure_python"] = False

    def check_version(self, program):
        found = subprocess.check_output([Path(program).resolve(), "--version"], text=True).strip()
        if found != f"trainsim {self.metadata.version}":
            raise RuntimeError(f"{program} is {found}, but the package is {self.metadata.version}. Build it again.")

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
