"""Passes each `ioctl` on a made-up device to the Python object that plays its driver."""

import ctypes
import errno
import os
import traceback

LIBRARY = ctypes.CDLL(os.environ["LESIONARY_MADE_UP"])
drivers = {}  # by inode
crashes = []


def attach(file, driver):
    """Let `driver` answer for a path or descriptor."""
    drivers[os.stat(file).st_ino] = driver  # noqa: PTH116


def keep_chips_in(folder):
    (ctypes.c_char * 4096).in_dll(LIBRARY, "chips_folder").value = bytes(folder)


def refuse(number):
    raise OSError(number, os.strerror(number))


@ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_int, ctypes.c_uint, ctypes.c_void_p)
def _answer(descriptor, request, address):
    try:
        drivers[os.fstat(descriptor).st_ino].ioctl(descriptor, request, address)
    except OSError as error:
        return error.errno
    except Exception:  # an exception cannot pass through C, so the fixture raises it
        crashes.append(traceback.format_exc())
        return errno.EIO
    return 0


class Driver:
    """Answers a request by the method of its name, whose annotation is the request's structure."""

    requests = ()

    def ioctl(self, descriptor, request, address):
        names = (each.name for each in self.requests if each & 0xFFFFFFFF == request)
        method = getattr(self, next(names, "unknown").lower(), None) or refuse(errno.ENOTTY)
        (structure,) = method.__annotations__.values()
        self.caller = descriptor
        method(structure.from_address(address))


ctypes.c_void_p.in_dll(LIBRARY, "answer").value = ctypes.cast(_answer, ctypes.c_void_p).value
