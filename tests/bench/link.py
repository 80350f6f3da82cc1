"""Two network namespaces, joined by a link that can be slow, lossy or cut. It needs root.

The link is a relay between two TUN devices, because not every kernel has netem.
"""

import collections
import contextlib
import fcntl
import os
import random
import select
import signal
import struct
import subprocess
import threading
import time

ADDRESSES = ("10.76.0.1", "10.76.0.2")
TUNSETIFF, IFF_TUN_NO_PI = 0x400454CA, 0x1001
MTU = 60000  # few packets, so that relaying them takes little of the machine


def ip(*arguments):
    return subprocess.run(["ip", *map(str, arguments)], check=True, capture_output=True).stdout


class Link:
    def __init__(self, namespaces, delay):
        self.namespaces = namespaces
        self.delay = delay  # seconds, each way
        self.loss = 0.0  # 1 is a partition
        self.open = True
        self.ends = [self.plug(side) for side in (0, 1)]

    def plug(self, side):
        namespace = name = self.namespaces[side]
        end = os.open("/dev/net/tun", os.O_RDWR)
        fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH22x", name.encode(), IFF_TUN_NO_PI))
        ip("link", "set", name, "netns", namespace)
        ip("-n", namespace, "addr", "add", f"{ADDRESSES[side]}/24", "dev", name)
        ip("-n", namespace, "link", "set", name, "up", "mtu", MTU)
        ip("-n", namespace, "link", "set", "lo", "up")
        return end

    def command(self, side, *command):
        return ["nsenter", f"--net=/run/netns/{self.namespaces[side]}", *map(str, command)]

    def relay(self):
        on_the_way = collections.deque()
        chance = random.Random(0)
        while self.open:
            wait = max(0, on_the_way[0][0] - time.monotonic()) if on_the_way else 0.1
            for end in select.select(self.ends, [], [], wait)[0]:
                packet = os.read(end, MTU)
                other = self.ends[1 - self.ends.index(end)]
                if chance.random() >= self.loss:
                    on_the_way.append((time.monotonic() + self.delay, other, packet))
            while on_the_way and on_the_way[0][0] <= time.monotonic():
                os.write(*on_the_way.popleft()[1:])


def remove_namespace(name):
    for pid in ip("netns", "pids", name).split():
        with contextlib.suppress(ProcessLookupError):
            os.kill(int(pid), signal.SIGKILL)
    ip("netns", "del", name)


@contextlib.contextmanager
def linked_namespaces(delay):
    names = [f"hmp{os.getpid()}-{side}" for side in (0, 1)]
    with contextlib.ExitStack() as stack:
        for name in names:
            ip("netns", "add", name)
            stack.callback(remove_namespace, name)
        link = Link(names, delay)
        relay = threading.Thread(target=link.relay)
        relay.start()
        try:
            yield link
        finally:
            link.open = False
            relay.join()
            for end in link.ends:
                os.close(end)
