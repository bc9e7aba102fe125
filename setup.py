"""Compile the hot loops. Everything else about the build is in pyproject.toml."""

from Cython.Build import cythonize
from setuptools import Extension, setup

setup(
    ext_modules=cythonize(
        # Without fused multiply-add, every processor rounds a score the same way.
        [Extension("*", ["spamnb/**/*.pyx"], extra_compile_args=["-g0", "-ffp-contract=off"])],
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
