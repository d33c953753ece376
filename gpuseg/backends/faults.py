"""Why a backend cannot run."""


class BrokenBackendError(RuntimeError):
    """The machine is set up for the backend, and yet it fails. A plain RuntimeError says that it is not."""
