"""Finding journals and ledgers, and reading rounds and days out of them."""
