"""Barcode scanners and badge readers, over each kind of link."""
