"""In the virtual machine: runs the Python that the tests send down a serial port."""

import json
import traceback
from pathlib import Path

names = {}
with Path("/dev/virtio-ports/agent").open("r+b", buffering=0) as port:
    port.write(b'"ready"\n')
    for line in iter(port.readline, b""):
        source, mode = json.loads(line)
        try:
            reply = {"value": eval(compile(source, "<test>", mode), names)}
        except Exception:
            reply = {"error": traceback.format_exc()}
        data = json.dumps(reply).encode() + b"\n"
        while data:
            data = data[port.write(data) :]
