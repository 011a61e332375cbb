"""Namespaces and traces that keep a command off the network, and show what it tried to reach."""

import ipaddress
import re
import subprocess

import pytest

LOOPBACK_ONLY = ("unshare", "--net", "sh", "-c", 'ip link set lo up && exec "$@"', "sh")


def traced(log):
    """The prefix that logs each `connect` of a command's processes. The command keeps its process id."""
    return (
        "strace",
        "-D",
        "-f",
        "--seccomp-bpf",
        "-qq",
        "-e",
        "trace=connect",
        "-e",
        "signal=none",
        "-o",
        log,
    )


def addresses_tried(log):
    texts = re.findall(r'(?:inet_addr\(|AF_INET6, )"(?:::ffff:)?([^"]+)"', log.read_text())
    return {ipaddress.ip_address(text) for text in texts}


def refusal(*command):
    """Why this machine does not let the command run, or None if it does."""
    try:
        done = subprocess.run(command, capture_output=True, text=True)
    except OSError as error:
        return f"cannot run {command[0]}: {error.strerror}"
    return f"this machine does not allow {command[0]}: {done.stderr.strip()}" if done.returncode else None


def audit_refusal():
    return refusal(*LOOPBACK_ONLY, "true") or refusal("strace", "-qq", "-e", "trace=connect", "true")


def skip_for(reason):
    if reason:
        pytest.skip(reason)
