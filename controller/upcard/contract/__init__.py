"""The MQTT topics, and the messages that travel on them."""
