"""Puts the program into the wheel, with its libraries. CMake builds it, unless TRAINSIM_PREBUILT names one."""

import os
import platform
import shutil
import subprocess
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
        # The licences of the libraries come from dpkg. Without it, the wheel is for the system that built it.
        if shutil.which("dpkg-query"):
            bundle = Path(self.scratch.name, "bundle")
            subprocess.check_call([Path(self.root, "tools/package/bundle.sh"), program, bundle])
            build_data["force_include"][str(bundle)] = "trainsim"
            build_data["tag"] = f"py3-none-manylinux_2_17_{platform.machine()}"
        else:
            build_data["force_include"][str(Path(program).resolve())] = "trainsim/bin/trainsim"
            build_data["tag"] = f"py3-none-linux_{platform.machine()}"
        build_data["pure_python"] = False

    def check_version(self, program):
        found = subprocess.check_output([Path(program).resolve(), "--version"], text=True).strip()
        if found != f"trainsim {self.metadata.version}":
            raise RuntimeError(f"{program} is {found}, but the package is {self.metadata.version}. Build it again.")

    def finalize(self, version, build_data, artifact_path):
        self.scratch.cleanup()
