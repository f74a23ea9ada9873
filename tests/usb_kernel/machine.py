"""Boots Debian's kernel under qemu, with this computer's Python shared read-only."""

import contextlib
import json
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from pathlib import Path

MODULES = ["virtio_pci", "9pnet_virtio", "9p", "xhci_pci", "usbhid", "hid_generic"]
PROJECT = Path(__file__).parents[2]
# Ends a machine whose test was killed.
LONGEST_RUN_S = 220


class Machine:
    def __init__(self, process, monitor):
        self._process = process
        self._monitor = monitor
        self._monitor.readline()
        self.command("qmp_capabilities")

    def command(self, name, **arguments):
        print(json.dumps({"execute": name, "arguments": arguments}), file=self._monitor, flush=True)
        while "event" in (answer := json.loads(self._monitor.readline())):
            pass
        assert "return" in answer, answer

    def plug(self):
        self.command("device_add", driver="usb-kbd", id="keys", port="1", serial="PAD-1")

    def unplug(self):
        self.command("device_del", id="keys")

    def press(self, *chords):
        for chord in chords:
            keys = [{"type": "qcode", "data": key} for key in chord.split("+")]
            self.command("send-key", keys=keys, **{"hold-time": 40})

    def heard(self):
        """The next thing that the guest's program says."""
        for line in self._process.stdout:
            print(line, end="")
            if line.startswith("guest: "):
                return json.loads(line.removeprefix("guest: "))
        raise AssertionError("The machine stopped. Its console is in the captured output.")


@contextlib.contextmanager
def booted(kernel, program):
    [image] = kernel.glob("boot/vmlinuz-*")
    shares = _outermost(map(Path, ("/usr", sys.base_prefix, sys.prefix, PROJECT)))
    with tempfile.TemporaryDirectory() as name, socket.socket(socket.AF_UNIX) as listener:
        folder = Path(name)
        modules = _modules(kernel, image.name.removeprefix("vmlinuz-"))
        _pack_initramfs(folder, modules, shares, program)
        listener.bind(str(folder / "qmp"))
        listener.listen()
        listener.settimeout(LONGEST_RUN_S)
        process = subprocess.Popen(
            ["timeout", str(LONGEST_RUN_S), *_qemu(folder, image, shares)],
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            text=True,
            errors="replace",
        )
        with process:
            try:
                with listener.accept()[0] as connection:
                    yield Machine(process, connection.makefile("rw"))
            finally:
                process.terminate()


def _qemu(folder, image, shares):
    options = "-accel tcg -m 512 -nodefaults -nic none -display none -serial stdio -no-reboot"
    command = ["qemu-system-x86_64", *options.split(), "-device", "qemu-xhci", "-kernel", image]
    command += ["-initrd", folder / "initramfs", "-append", "console=ttyS0 quiet panic=-1"]
    for number, path in enumerate(shares):
        access = "security_model=none,readonly=on,multidevs=remap"
        command += ["-virtfs", f"local,path={path},mount_tag=share{number},{access}"]
    return [*command, "-qmp", f"unix:{folder / 'qmp'}"]


def _outermost(paths):
    paths = set(paths)
    return sorted(path for path in paths if not paths & set(path.parents))


def _modules(kernel, version):
    command = ["/sbin/modprobe", "-d", kernel, "-S", version, "--show-depends", "-a", *MODULES]
    lines = subprocess.check_output(command, text=True).splitlines()
    return list(dict.fromkeys(Path(line.split()[1]) for line in lines if line.startswith("insmod")))


def _pack_initramfs(folder, modules, shares, program):
    root = folder / "root"
    for name in ("tools", "etc", "proc", "sys", "dev"):
        (root / name).mkdir(parents=True)
    for name in ("bin", "sbin", "lib", "lib64"):
        (root / name).symlink_to(f"usr/{name}")
    for file in ("/bin/busybox", *modules):
        shutil.copy(file, root / "tools")
    shutil.copy("/etc/ld.so.cache", root / "etc")
    (root / "init").write_text(_init(modules, shares, program))
    (root / "init").chmod(0o755)
    pack = "find . | cpio --quiet -o -H newc >../initramfs"
    subprocess.run(pack, shell=True, cwd=root, check=True)


def _init(modules, shares, program):
    """There is no udevd, which is the hard case for finding a device again after a replug."""
    steps = ["mount -t proc - /proc", "mount -t sysfs - /sys", "mount -t devtmpfs - /dev"]
    steps += [f"insmod /tools/{module.name}" for module in modules]
    for number, path in enumerate(map(shlex.quote, map(str, shares))):
        options = "trans=virtio,ro,cache=loose,msize=262144"
        steps += [f"mkdir -p {path}", f"mount -t 9p -o {options} share{number} {path}"]
    steps += [f"env {shlex.join([sys.executable, '-u', str(program)])}", "poweroff -f"]
    return "#!/tools/busybox sh\n" + "".join(f"/tools/busybox {step}\n" for step in steps)
