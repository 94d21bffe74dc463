"""`sayso flash`"""

from argparse import Namespace
from collections.abc import Iterator
from typing import Any

from sayso.errors import SaysoError
from sayso.flashing import provision, verdict
from sayso.flashing.deploy import deploy, remove_tools, self_test
from sayso.flashing.interpreter import prepare
from sayso.flashing.order import CA_PATH, Order, read_order, server_settings
from sayso.flashing.ports import find_port
from sayso.flashing.profile import DEFAULT_PROFILE, load_profile
from sayso.flashing.repl import Repl
from sayso.updates.bundle import this_firmware
from sayso_firmware.settings import PATH as SETTINGS_PATH
from sayso_firmware.settings import PROFILE_PATH


def run(arguments: Namespace) -> None:
    order = read_order(arguments)
    port = find_port(order.port)
    print(f"[1/4] Looking at the board on {port} ...", flush=True)
    with Repl(prepare(port, order)) as repl:
        try:
            failures = _install(repl, order)
        finally:
            repl.reset()
    if failures:
        raise SaysoError("Sayso is installed, but the self-test failed; see FAIL above.")


def _install(repl: Repl, order: Order) -> int:
    settings = provision.merged(repl.read_json(SETTINGS_PATH), order)
    has_authority = CA_PATH in order.files or CA_PATH in repl.names()
    if settings.get("url", "").startswith("wss") and not has_authority:
        raise SaysoError("The board trusts no certificate yet: pass the server's CA as --ca FILE.")
    profile = order.profile.model_dump() if order.profile else repl.read_json(PROFILE_PATH)
    profile = profile or load_profile(DEFAULT_PROFILE).model_dump()
    bundle = this_firmware()
    print(f"[2/4] Copying firmware {bundle.version} for {profile['name']} ...", flush=True)
    remove_tools(repl, order.unwanted_tools)
    deploy(repl, bundle, order.files)
    print("[3/4] Storing the settings ...", flush=True)
    repl.write_json(PROFILE_PATH, profile)
    repl.write_json(SETTINGS_PATH, settings)
    print("[4/4] Testing: expect red, green and blue, then a beep ...", flush=True)
    failures = 0
    for mark, sentence in _test_and_pair(repl, settings, order):
        print(f"  {mark:4}  {sentence}", flush=True)
        failures += mark == "FAIL"
    if not failures:
        print("Done. Click the button and speak." if settings.get("ssid") else "Done.")
    return failures


def _test_and_pair(repl: Repl, settings: dict[str, Any], order: Order) -> Iterator[verdict.Finding]:
    self_test(repl)
    yield from verdict.of_parts(repl.value("test.parts()"))
    mac, name = repl.value("[test.app.wifi.mac, test.app.wifi.name]")
    wifi = {}
    if settings.get("ssid"):
        wifi = repl.value("test.wifi()")
        yield verdict.of_wifi(wifi, settings["ssid"])
    else:
        yield "note", f"To finish, join the Wi-Fi network {name} with a phone."
    if "address" in wifi and not settings.get("checkin_url"):
        settings |= server_settings(provision.address_towards(wifi["address"]))
    settings |= provision.secrets_for(mac, settings, order.data_folder, order.database_url)
    repl.write_json(SETTINGS_PATH, settings)
    if "address" in wifi:
        self_test(repl)
        yield verdict.of_server(repl.value("test.server()"), settings["url"])
