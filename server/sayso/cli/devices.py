"""`sayso devices`"""

from argparse import Namespace

from sayso.cli.database import database_of
from sayso.storage.devices import Device, DeviceStore, normal_mac
from sayso.storage.pairing import PairingStore

_NONE_YET = "No device is paired yet: run `sayso flash`, or give a Xiaozhi device the OTA address."


def run(arguments: Namespace) -> None:
    database = database_of(arguments)
    store, pairing = DeviceStore(database), PairingStore(database)
    if arguments.action == "approve":
        mac = pairing.approve("".join(arguments.code), arguments.name, arguments.room)
        print(f"{mac} is paired now.")
        return
    if arguments.action == "list":
        lines = [_described(device) for device in store.paired()]
        lines += [
            f"{device.mac}  waiting at {device.address}: run `sayso devices approve CODE`"
            for device in pairing.waiting()
        ]
        print("\n".join(lines) or _NONE_YET)
        return
    mac = normal_mac(arguments.mac)
    if arguments.action == "add":
        known = any(device.mac == mac for device in store.paired())
        outcome = "again; its old token no longer works" if known else "now"
        print(f"{mac} is paired {outcome}. Its token, shown only this once: {store.pair(mac)}")
    elif arguments.action == "name":
        store.label(mac, arguments.name, arguments.room)
        print(f"{mac} is updated.")
    else:
        store.remove(mac)
        print(f"{mac} is removed.")


def _described(device: Device) -> str:
    paired = f"paired {device.paired_at:%Y-%m-%d}"
    return "  ".join(filter(None, (device.mac, paired, device.name, device.room, device.board)))
