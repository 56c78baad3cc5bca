/* Preloaded into a test process, this hands the kernel's part of a camera or a GPIO chip to Python.
   A made-up device is a plain file, so opening, mapping and closing it need no help. */
#define _GNU_SOURCE
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Both are set by kernel.py. `answer` returns 0, or the number of an error. */
int (*answer)(int descriptor, unsigned request, void *argument);
char chips_folder[PATH_MAX];

int ioctl(int descriptor, unsigned long request, ...) {
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    int is_video_or_gpio = _IOC_TYPE(request) == 'V' || _IOC_TYPE(request) == 0xB4;
    if (!answer || !is_video_or_gpio)
        return syscall(SYS_ioctl, descriptor, request, argument);
    int error = answer(descriptor, request, argument);
    if (error)
        errno = error;
    return error ? -1 : 0;
}

/* lgpio takes a chip's number and not a path, so its /dev/gpiochipN is led to the made-up one. */
int open(const char *path, int flags, ...) {
    va_list rest;
    va_start(rest, flags);
    int mode = va_arg(rest, int);
    va_end(rest);
    char moved[2 * PATH_MAX];
    if (!strncmp(path, "/dev/gpiochip", strlen("/dev/gpiochip"))) {
        snprintf(moved, sizeof moved, "%s/%s", chips_folder, path + strlen("/dev/"));
        path = moved;
    }
    return syscall(SYS_openat, AT_FDCWD, path, flags, mode);
}

int open64(const char *path, int flags, ...) __attribute__((alias("open")));
