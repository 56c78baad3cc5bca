"""What trains: a CUDA GPU if there is one, and otherwise the processor."""

import torch

ON_GPU = torch.cuda.is_available()
DEVICE = torch.device("cuda" if ON_GPU else "cpu")


def half_precision() -> torch.autocast:
    """Compute in bfloat16 where that is faster: on a GPU, or a processor that has the type."""
    is_faster = ON_GPU or torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(DEVICE.type, torch.bfloat16, enabled=is_faster)


def describe_hardware() -> str:
    cores = "1 core" if torch.get_num_threads() == 1 else f"{torch.get_num_threads()} cores"
    return f"{torch.cuda.get_device_name()} and {cores}" if ON_GPU else cores
