"""Build the native backend's extension. Where that fails, the package installs without it."""

import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from setuptools import Extension, find_packages, setup
from setuptools.command.build_ext import build_ext

KERNELS = Path("kernels")
digest = runpy.run_path("gpuseg/backends/native/digest.py")

FLAGS = [
    "-std=c++17",
    "-O3",
    "-g0",
    "-fvisibility=hidden",
    "-fno-wrapv",  # Python's own -fwrapv hides from the compiler that indices are consecutive.
    "-fno-math-errno",  # These two let square roots and choices vectorise, and change no result.
    "-fno-trapping-math",
    "-ffp-contract=off",  # Every instruction set rounds alike.
    "-Wno-bitwise-instead-of-logical",
    "-Wno-pass-failed",
    "-Wno-unknown-pragmas",
    "-Wno-unused-function",
]


class BuildInParallel(build_ext):
    """Compiles the sources at once, since the kernels take a while for each instruction set."""

    def build_extension(self, extension):
        compile_in_turn = self.compiler.compile

        def compile_at_once(sources, **options):
            with ThreadPoolExecutor(len(sources)) as pool:
                return list(pool.map(lambda source: compile_in_turn([source], **options)[0], sources))

        self.compiler.compile = compile_at_once
        super().build_extension(extension)


setup(
    packages=[
        *find_packages(include=["gpuseg*"]),
        *(f"gpuseg.kernels{folder}" for folder in ("", ".cpu", ".extension", ".gpu")),
    ],
    ext_modules=[
        Extension(
            "gpuseg.backends.native._kernels",
            sources=[str(path) for path in sorted(KERNELS.glob("extension/*.cpp"))],
            depends=[str(path) for path in digest["source_files"](KERNELS)],
            include_dirs=[str(KERNELS), str(KERNELS / "cpu")],
            define_macros=[
                ("SOURCE_DIGEST", f'"{digest["source_digest"](KERNELS)}"'),
                ("Py_LIMITED_API", "0x030B0000"),
            ],
            extra_compile_args=FLAGS,
            extra_link_args=["-pthread"],
            language="c++",
            optional=True,
            py_limited_api=True,
        )
    ],
    cmdclass={"build_ext": BuildInParallel},
    options={"bdist_wheel": {"py_limited_api": "cp311"}},
)
