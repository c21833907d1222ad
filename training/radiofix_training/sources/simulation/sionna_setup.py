"""Sionna RT, loaded on an LLVM that can compile it. Import `dr`, `mi` and `rt` from here."""

import os

from radiofix.cores import usable_cores
from radiofix_training.sources.simulation.llvm import check_llvm, newest_llvm

if library := newest_llvm():
    os.environ.setdefault("DRJIT_LIBLLVM_PATH", str(library))

import drjit as dr

if not dr.has_backend(dr.JitBackend.CUDA):
    check_llvm(dr.detail.llvm_version()[0] if dr.has_backend(dr.JitBackend.LLVM) else None)

import mitsuba as mi
from sionna import rt
from sionna.rt.path_solvers.sb_candidate_generator import SBCandidateGenerator

__all__ = ["dr", "mi", "rt"]

dr.set_thread_count(usable_cores())

# Sionna tells a batch's paths apart in a hash table and drops those that collide. At its default
# size, a million, about one indoor user in six loses one of their five strongest paths.
SBCandidateGenerator.MIN_SPEC_COUNT_SIZE = 20_000_003
