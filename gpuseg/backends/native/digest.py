"""What ties the extension to its sources. setup.py runs this too, so it needs only the standard library."""

import hashlib
from pathlib import Path


def source_files(kernels: Path) -> list[Path]:
    """Everything in the folder that the extension may be compiled from."""
    found = (path for suffix in ("cu", "cuh", "cpp", "h") for path in kernels.rglob(f"[!.]*.{suffix}"))
    return sorted(path for path in found if path.parent != kernels / "gpu")


def source_digest(kernels: Path) -> str:
    return hashlib.sha256(b"\0".join(path.read_bytes() for path in source_files(kernels))).hexdigest()
