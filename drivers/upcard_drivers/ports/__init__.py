"""Serial and USB ports, and the link that opening one gives. They know nothing of drivers."""
