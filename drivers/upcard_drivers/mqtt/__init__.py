"""The message bus, and its client for a real MQTT broker."""
