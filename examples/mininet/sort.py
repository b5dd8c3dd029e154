#!/usr/bin/python3
"""Sorts traffic in Mininet: one bmv2 switch delivers each class to a host of its own.

    sudo examples/mininet/sort.py BUNDLE CAPTURE...

A sender on port 0 replays each capture, readdressed to the one address that all receivers share.
The table shows where its packets arrived. See docs/p4runtime.md.
"""

import argparse
import json
import sys
import time
from pathlib import Path
from typing import Any

from mininet.net import Mininet
from mininet.node import Switch

P4RUNTIME = "127.0.0.1:9559"
RECEIVER_IP = "192.0.2.2"
RECEIVER_MAC = "02:00:00:00:00:02"
PACKETS_A_SECOND = 1000  # bmv2 drops what it cannot keep up with.


class Bmv2(Switch):  # type: ignore[misc]
    """simple_switch_grpc, with no program yet, in a network namespace of its own."""

    def start(self, _controllers: list[Any]) -> None:
        command = ["simple_switch_grpc", "--no-p4"]
        for number, port in self.intfs.items():
            command += ["-i", f"{number}@{port.name}"]
        self.cmd("ip link set lo up")
        self.process = self.popen([*command, "--", "--grpc-server-addr", P4RUNTIME])
        # `status` exits 1 once the switch answers that it has no model.
        for _ in range(100):
            if self.pexec(["offramp", "status", "--p4runtime", P4RUNTIME])[2] == 1:
                return
            time.sleep(0.1)
        sys.exit("simple_switch_grpc did not start")

    def terminate(self) -> None:
        if hasattr(self, "process"):
            self.process.kill()
        super().terminate()


def run(node: Any, *command: str) -> str:
    out, err, status = node.pexec(list(command))
    if status != 0:
        sys.exit(f"{command[0]} failed: {err}")
    return str(out)


def build(net: Any, classes: int) -> None:
    """By default, class i leaves by port i + 1."""
    switch = net.addSwitch("s1", cls=Bmv2, inNamespace=True)
    hosts = [net.addHost("sender", ip="192.0.2.1/32")]
    hosts += [
        net.addHost(f"h{i + 1}", ip=f"{RECEIVER_IP}/32", mac=RECEIVER_MAC)
        for i in range(classes)
    ]
    for node in [switch, *hosts]:
        # Otherwise each interface adds IPv6 chatter of its own to the counts.
        node.cmd("sysctl -q net.ipv6.conf.default.disable_ipv6=1")
    for port, host in enumerate(hosts):
        net.addLink(host, switch, port2=port)
    net.start()


def received(host: Any) -> int:
    statistics = json.loads(
        run(host, "ip", "-j", "-s", "link", "show", host.intf().name)
    )
    return int(statistics[0]["stats64"]["rx"]["packets"])


def replay(net: Any, capture: Path) -> list[int]:
    """Gives the number of packets that reached each receiver."""
    sender, *receivers = net.hosts
    before = [received(host) for host in receivers]
    run(
        sender,
        "tcpreplay-edit",
        f"--intf1={sender.intf().name}",
        f"--pps={PACKETS_A_SECOND}",
        "--timer=nano",
        f"--enet-dmac={RECEIVER_MAC}",
        f"--dstipmap=0.0.0.0/0:{RECEIVER_IP}/32",
        str(capture.resolve()),
    )
    time.sleep(0.5)
    return [received(host) - count for host, count in zip(receivers, before)]


def main() -> None:
    parser = argparse.ArgumentParser(description="Sorts traffic by class in Mininet.")
    parser.add_argument(
        "bundle", type=Path, help="from `offramp compile --target bmv2`"
    )
    parser.add_argument("captures", type=Path, nargs="+")
    arguments = parser.parse_args()
    labels = json.loads((arguments.bundle / "pipeline.json").read_text())["labels"]

    Mininet.inited = (
        True  # So few hosts need none of the machine-wide limits that it would raise.
    )
    net = Mininet(controller=None)
    try:
        build(net, len(labels))
        bundle = str(arguments.bundle.resolve())
        print(run(net["s1"], "offramp", "deploy", bundle, "--p4runtime", P4RUNTIME))
        print(
            f"{'arrived at the host of':24}" + "".join(f"{name:>12}" for name in labels)
        )
        for capture in arguments.captures:
            print(
                f"{capture.name:24}" + "".join(f"{n:12}" for n in replay(net, capture))
            )
    finally:
        net.stop()


if __name__ == "__main__":
    main()
