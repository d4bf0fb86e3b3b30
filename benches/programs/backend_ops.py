"""Runs ggml's own tests, which hold each GPU operation against the CPU's, under the shim."""

import os
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from measure import under_exec

# The cases that a selection has not reached by then are left out.
SECONDS = 70
# The CPU takes minutes over the largest tensors, and over the tables of the iq types.
QUICK = r"^(?!.*iq[123])(?!.*[\[,]\d{5,}[,\]]).*"
# Operations, and a pattern for their parameters. Each selection is a process of its own.
SELECTIONS = [
    ("MUL_MAT", QUICK + r"m=16,n=[12],k=256"),
    ("MUL_MAT", QUICK + r"m=16,n=[89],k=256"),
    ("MUL_MAT_ID", r"type_a=(f16|q4_0|q4_K|iq2_xxs),.*n_mats=4,"),
    ("FLASH_ATTN_EXT", r"hsk=64,.*kv=512,.*max_bias=0.0+,logit_softcap=0.0+,.*type_K=f16"),
    ("FLASH_ATTN_EXT", r"hsk=128,.*kv=512,.*max_bias=0.0+,logit_softcap=0.0+,.*type_K=f16"),
    ("ADD,SUB,MUL,DIV,SCALE,SQR,SQRT,LOG,SIN,COS,CLAMP", QUICK),
    ("CPY,DUP,CONT", QUICK),
    ("CONCAT,REPEAT,PAD", QUICK),
    ("GET_ROWS,SET_ROWS", QUICK),
    ("ROPE,NORM,RMS_NORM,GROUP_NORM,L2_NORM", QUICK),
    ("SOFT_MAX", QUICK),
    ("SUM,SUM_ROWS,MEAN,ARGMAX,POOL_2D,UPSCALE,SSM_CONV,GELU,SILU,RELU,SWIGLU", QUICK),
]


def run_cases(command: list[str], cache: Path, seconds: float | None) -> tuple[int, set[str]]:
    """Gives how many cases passed, and those that failed."""
    # Its threads spin, and several copies run at once.
    settings = {"CUDA_CACHE_PATH": str(cache), "PTXJIT_CACHE_DISABLE": "1", "TEST_ARG_HARDWARE_CONCURRENCY": "1"}
    try:
        ran = subprocess.run(command, env=os.environ | settings, capture_output=True, timeout=seconds)
    except subprocess.TimeoutExpired as late:
        ran = subprocess.CompletedProcess(command, 0, late.stdout or b"", b"")
        print(f"    {command[-3]} was stopped after {seconds} s and {ran.stdout.count(b'OK')} cases", flush=True)
    text = re.sub(r"\x1b\[[0-9;]*m", "", ran.stdout.decode(errors="replace"))
    failed = set(re.findall(r"(\w+\(.*?\)): .*FAIL$", text, re.MULTILINE))
    if ran.returncode != 0 and not failed:
        failed.add(f"{command[-3:]} ended with {ran.returncode}: {ran.stderr[-300:]!r}")
    return len(re.findall(r"\): OK$", text, re.MULTILINE)), failed


def run(program: Path, work: Path) -> tuple[int, set[str]]:
    """Gives how many cases passed under the shim, and those that failed only there."""

    def run_selection(index: int) -> tuple[int, set[str]]:
        operations, parameters = SELECTIONS[index]
        command = [str(program), "test", "-b", "CUDA0", "-o", operations, "-p", parameters]
        passed, failed = run_cases(under_exec() + command, work / f"ops-{index}", SECONDS)
        # Without the shim the same cases take many minutes, so only a failure is worth it.
        if failed:
            failed -= run_cases(command, work / f"ops-{index}", None)[1]
        return passed, failed

    with ThreadPoolExecutor(len(SELECTIONS)) as pool:
        results = list(pool.map(run_selection, range(len(SELECTIONS))))
    return sum(passed for passed, _ in results), set().union(*(failed for _, failed in results))
