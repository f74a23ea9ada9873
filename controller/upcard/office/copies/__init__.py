"""The office's copies of journals and ledgers, and its index of rounds."""
