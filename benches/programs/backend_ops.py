"""Runs ggml's own tests, which hold each GPU operation against the CPU's, under the shim."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import under_exec

# An operation, and a pattern for its parameters that keeps the run to about a minute.
SELECTIONS = [
    ("MUL_MAT", r"m=16,n=[1289],k=256"),
    ("MUL_MAT_ID", r"type_a=(f16|q4_0|q4_K|iq2_xxs),.*n_mats=4,"),
    ("FLASH_ATTN_EXT", r"hsk=(64|128),.*kv=512,.*max_bias=0.0+,logit_softcap=0.0+,.*type_K=f16"),
    ("ADD,SUB,MUL,DIV,SCALE,SQR,SQRT,LOG,SIN,COS,CLAMP", ""),
    ("CPY,DUP,CONT,CONCAT,REPEAT,PAD", ""),
    ("GET_ROWS,SET_ROWS", ""),
    ("ROPE,SOFT_MAX,NORM,RMS_NORM,GROUP_NORM,L2_NORM", ""),
    ("SUM,SUM_ROWS,MEAN,ARGMAX,POOL_2D,UPSCALE,SSM_CONV,GELU,SILU,RELU,SWIGLU", ""),
]


def run_cases(command: list[str], cache: Path) -> tuple[int, set[str]]:
    """Gives how many cases passed, and those that failed."""
    # Its threads spin, and several copies run at once.
    settings = {"CUDA_CACHE_PATH": str(cache), "PTXJIT_CACHE_DISABLE": "1", "TEST_ARG_HARDWARE_CONCURRENCY": "2"}
    ran = subprocess.run(command, env=os.environ | settings, capture_output=True, text=True, errors="replace")
    text = re.sub(r"\x1b\[[0-9;]*m", "", ran.stdout)
    failed = set(re.findall(r"(\w+\(.*?\)): .*FAIL$", text, re.MULTILINE))
    if ran.returncode != 0 and not failed:
        failed.add(f"{command[-3:]} ended with {ran.returncode}: {ran.stderr[-300:]}")
    return len(re.findall(r"\): OK$", text, re.MULTILINE)), failed


def run(program: Path, work: Path) -> tuple[int, set[str]]:
    """Gives how many cases passed under the shim, and those that failed only there."""

    def run_selection(index: int) -> tuple[int, set[str]]:
        operations, parameters = SELECTIONS[index]
        command = [str(program), "test", "-b", "CUDA0", "-o", operations, "-p", parameters or "."]
        passed, failed = run_cases(under_exec() + command, work / f"ops-{index}")
        # Without the shim the same cases take many minutes, so only a failure is worth it.
        if failed:
            failed -= run_cases(command, work / f"ops-{index}")[1]
        return passed, failed

    with ThreadPoolExecutor(len(SELECTIONS)) as pool:
        results = list(pool.map(run_selection, range(len(SELECTIONS))))
    return sum(passed for passed, _ in results), set().union(*(failed for _, failed in results))
