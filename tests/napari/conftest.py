"""One real viewer and widget for all tests, since they are slow to build.

They skip without napari, Qt or a display, unless ``GPUSEG_TEST_VIEWER`` is set.
"""

import gc
import os
import sys
import warnings
from importlib.util import find_spec
from pathlib import Path

import pytest

FOREIGN_WARNINGS = "ignore::DeprecationWarning"
"""napari and its libraries use much that is deprecated."""


def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.is_relative_to(Path(__file__).parent):
            item.add_marker(pytest.mark.filterwarnings(FOREIGN_WARNINGS))


@pytest.fixture(scope="session", autouse=True)
def _requirements():
    needs = {
        "napari": find_spec("napari"),
        "Qt": any(map(find_spec, ("PySide6", "PyQt6"))),
        "a display, such as that of xvfb-run": sys.platform != "linux" or os.environ.get("DISPLAY"),
    }
    if missing := [name for name, is_there in needs.items() if not is_there]:
        (pytest.fail if os.environ.get("GPUSEG_TEST_VIEWER") else pytest.skip)(f"needs {', '.join(missing)}")


@pytest.fixture(scope="session")
def viewer(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patched:
        patched.setenv("NAPARI_CONFIG", str(tmp_path_factory.mktemp("napari") / "settings.yaml"))
        import napari

        viewer = napari.Viewer()
        viewer.window.resize(1000, 760)
        # No test looks at the screen, and drawing it in software would double the time.
        viewer.window._qt_window.setUpdatesEnabled(False)
        gc.freeze()  # napari collects garbage whenever a layer goes, which would take most of the time.
        yield viewer
        gc.unfreeze()
        with warnings.catch_warnings(action="ignore"):
            viewer.close()


@pytest.fixture(scope="session")
def _user(viewer):
    from examples.viewer import User

    return User(viewer)


@pytest.fixture
def user(_user, monkeypatch):
    """A test fails if it leaves an error that it has not read, whether it was shown or raised in a slot."""
    from napari.utils.notifications import notification_manager

    def note(notification):
        errors.append(notification.message)

    widget, errors = _user.widget, []
    _user.errors = errors
    monkeypatch.setattr(sys, "excepthook", lambda *caught: errors.append(repr(caught[1])))
    notification_manager.notification_ready.connect(note)
    yield _user
    _user.wait()
    _user.viewer.layers.clear()
    notification_manager.notification_ready.disconnect(note)
    widget.model.setCurrentIndex(0)
    widget.smoothness.setValue(1)
    widget.follows_edges.setChecked(True)
    assert errors == []
