"""MQTT to browser, and the pages."""
