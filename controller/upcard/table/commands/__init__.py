"""The two ways in for a person's command: the keypad and MQTT."""
