"""Sets up a Debian PC: its users, folders, broker, services and screens, and its joining."""
