"""How often honest play gives a lead, and how soon a cheat does."""
