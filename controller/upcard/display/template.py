"""Commented settings for a new display server."""

from upcard_config.syntax import literal


def display_toml(*, port: int = 8080, mqtt_port: int = 1883, data_dir: str = "data") -> str:
    return f"""\
# The sign, meter, dealer and pit pages. Serve them with `upcard display THIS-FILE`.

[display]
host = "127.0.0.1"  # Only this PC. "0.0.0.0" serves other machines too, and needs a certificate.
port = {port}
data_dir = {literal(data_dir)}  # Remembers the paired screens.
staff_file = "staff.toml"  # Who can sign in to a staff page.
# url = "https://pit.example:8080"  # The address that browsers use, if it has a name.
# cert_file = "display.crt"
# key_file = "display.key"

[mqtt]
host = "127.0.0.1"
port = {mqtt_port}
# username = "pit"
# password_file = "mqtt.password"
"""
