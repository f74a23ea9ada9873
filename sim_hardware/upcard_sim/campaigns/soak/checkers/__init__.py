"""Each checker watches one promise. None of them tells the controller or the people anything."""
