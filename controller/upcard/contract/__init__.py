"""What processes say to each other: on MQTT's topics, and between a PC and the office."""
