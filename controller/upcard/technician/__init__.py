"""What a technician does with a table's devices while its controller is stopped."""
