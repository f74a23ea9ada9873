"""The running controller: inbox, devices, commands and views."""
