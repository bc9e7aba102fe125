"""Compile the hot loops. Everything else about the build is in pyproject.toml."""

from Cython.Build import cythonize
from setuptools import Extension, setup

FLAGS = [
    "-g0",
    # Some Pythons ask for -O2, under which few loops take several characters at once.
    "-O3",
    # Without fused multiply-add, every processor rounds a score the same way.
    "-ffp-contract=off",
    # The code for a failed bounds check makes a small function look too large to inline.
    "--param=max-inline-insns-single=3000",
    "--param=large-function-growth=1000",
    "--param=inline-unit-growth=200",
]

setup(
    ext_modules=cythonize(
        [Extension("*", ["spamnb/**/*.pyx"], extra_compile_args=FLAGS)],
        build_dir="build",
        compiler_directives={
            "language_level": 3,
            "boundscheck": True,
            "wraparound": False,
            "cdivision": True,
            "initializedcheck": False,
            "auto_pickle": False,
            "binding": False,
        },
    )
)
