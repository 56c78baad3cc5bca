"""Counting the arithmetic of a network's pass."""

import json
import math
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from unittest.mock import patch

from pipeline.network import inference


@dataclass(frozen=True)
class Pass:
    """The work of one pass of the network."""

    multiply_adds: int  # in its convolutions and matrix products
    other_seconds: float  # on this computer, in all its other operators


def count_pass(read: Callable[[], object]) -> Pass:
    """Run a pass under ONNX Runtime's profiler, which gives each operator's shapes and time."""
    import onnxruntime

    sessions: list[Any] = []
    real = onnxruntime.InferenceSession

    def profiled(path: Path, options: Any, **more: Any) -> Any:
        options.enable_profiling, options.profile_file_prefix = True, f"{folder}/{len(sessions)}"
        # These keep the weights' shapes as they are, and in sight.
        options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_ENABLE_EXTENDED
        options.add_session_config_entry("session.disable_prepacking", "1")
        sessions.append(real(path, options, **more))
        return sessions[-1]

    nodes = defaultdict(list)
    with TemporaryDirectory() as folder, patch.object(onnxruntime, "InferenceSession", profiled):
        inference.use_threads(1)
        for _ in range(9):
            read()
        for session in sessions:
            for event in json.loads(Path(session.end_profiling()).read_text()):
                if event["name"].endswith("_kernel_time"):
                    nodes[event["name"]].append(event)
    inference.use_threads(1)
    counts = {name: _multiply_adds(events[0]["args"]) for name, events in nodes.items()}
    others = (min(each["dur"] for each in nodes[name]) for name in nodes if not counts[name])
    return Pass(sum(counts.values()), sum(others) / 1e6)


def _multiply_adds(node: dict[str, Any]) -> int:
    inputs, outputs = (
        [shape for each in node[key] for shape in each.values()]
        for key in ("input_type_shape", "output_type_shape")
    )
    if "Conv" in node["op_name"]:
        return int(math.prod(outputs[0]) * math.prod(inputs[1][1:]))
    if "MatMul" in node["op_name"] or "Gemm" in node["op_name"]:
        return int(math.prod(outputs[0]) * inputs[0][-1])
    return 0
