"""The CSV files that say what a barcode or a tag stands for."""
