"""What takes long to make is made once for the whole run, by the first worker that needs it."""

import fcntl
import os
import pickle
import shutil


def once(tmp_path_factory, name, make):
    """`make` is given a new folder. Every worker gets its own copy of what that returns."""
    shared = tmp_path_factory.getbasetemp()
    if "PYTEST_XDIST_WORKER" in os.environ:
        shared = shared.parent
    folder, result = shared / name, shared / f"{name}.pickle"
    with (shared / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        if not result.exists():
            shutil.rmtree(folder, ignore_errors=True)  # Left by a try that failed.
            folder.mkdir()
            result.write_bytes(pickle.dumps(make(folder)))
    return pickle.loads(result.read_bytes())


def own_copy(tmp_path_factory, folder):
    """Even a reader of SQLite makes and removes files, which would upset another worker."""
    return shutil.copytree(folder, tmp_path_factory.mktemp(folder.name), dirs_exist_ok=True)
