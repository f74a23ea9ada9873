"""How a PC comes onto the floor: certificates, one-time codes, and the floor's broker."""
